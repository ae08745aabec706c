rules:
  - name: refunds
    tools: [refund]
    when: args.amount > 100
    action: review
    stages:
      - reviewers: requester
      - reviewers: staff
groups:
  staff: [bo]
