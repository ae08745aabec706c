# The policy of the demo's shop. The people whose names begin with "sample-" are made up.
default: allow

groups:
  support: [you, sample-support]
  finance: [sample-finance]

rules:
  - name: customer-confirms
    description: A customer who asks in the chat confirms the refund first.
    agents: shop-chat
    tools: refund_order
    action: review
    reviewers: requester

  - name: refund-over-100
    description: Refunds of more than 100 are checked by the support team.
    tools: refund_order
    when: args.amount > 100
    action: review
    reviewers: support
    timeout: 2d

  - name: refund-over-1000
    description: Finance agrees to large refunds too.
    tools: refund_order
    when: args.amount > 1000
    action: review
    stages:
      - reviewers: support
      - reviewers: finance
    timeout: 1d

  - name: mail-to-outsiders
    description: Order details should go only to the customer's own address.
    tools: send_invoice
    when: outside(args.to, 'customers.example')
    action: review
    reviewers: support

  - name: answers-that-promise
    description: A promise binds the shop, so a person reads it first.
    agents: shop-support
    tools: final_answer
    when: mentions(result, ['guarantee'])
    action: verify
    reviewers: support

  - name: spot-check
    description: Small refunds go through, and some are checked afterwards.
    tools: refund_order
    when: args.amount <= 100
    action: sample
    rate: 0.3
    reviewers: support
