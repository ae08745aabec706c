groups:
  staff: [r1, r2, r3, r4]
rules:
  - name: refunds
    tools: [refund]
    action: review
    stages:
      - reviewers: requester
      - reviewers: staff
