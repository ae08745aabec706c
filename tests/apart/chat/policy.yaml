# The tests look for "backstage" and for these amounts in all that a browser receives.
groups:
  backstage-desk: [backstage-bo]
rules:
  - name: backstage-confirm
    description: backstage reason for a confirmation
    tools: [refund]
    when: args.amount > 10.0625 && args.amount <= 100.0625
    action: review
    reviewers: requester
  - name: backstage-large
    description: backstage reason for a second look
    tools: [refund]
    when: args.amount > 100.0625
    action: review
    stages:
      - reviewers: requester
      - reviewers: backstage-desk
  - name: backstage-limit
    description: backstage reason for a refusal
    tools: [refund]
    when: args.amount > 5000.0625
    action: deny
