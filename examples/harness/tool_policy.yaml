user: customer
policies:
  - id: large-refund
    tools: [refund]
    when: {total.amount: {above: 100}}
    action: ask
    reason: Refunds of more than 100 in one conversation need a manager.
  - id: other-recipient
    tools: [send_email]
    unless:
      - arg.to: {is: {fact: context.email}}
    action: block
    reason: Mail goes only to the customer's verified address.
    advice: Offer to send it there.
