rules:
  - {name: customer-confirms, tools: refund, action: review, reviewers: requester}
  - {name: staff-check-large-refunds, tools: refund, when: args.amount > 100, action: review}
