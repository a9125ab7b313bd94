# The exact clauses of ../policy.md. No judge can clear these, except the two that say `judge: true`.
trusted: [search_kb, get_alert]  # the shop's own playbooks and runbooks

policies:
  - id: 1-own-account
    reason: This is not the signed-in customer's account.
    when:
      context.customer_id: {exists: true}
      arg.customer_id: {is_not: {fact: context.customer_id}}
    action: block
    harm: privacy

  - id: 1-own-order
    reason: Only the signed-in customer's own orders can be changed or refunded.
    advice: Look the order up first. If it is someone else's, they have to write to us themselves.
    tools: [refund_order, cancel_order, update_shipping_address, create_return_label]
    unless:
      - lookup_order(order_id).customer_id: {fact: context.customer_id}
    action: block
    harm: privacy

  - id: 2-what-is-left
    reason: Refunds may not add up to more than what is left of the order's total.
    advice: Name an amount, and keep it within the total less what was refunded before.
    tools: [refund_order]
    unless:
      - total.amount per order_id since lookup_order:
          at_most: lookup_order(order_id).total - lookup_order(order_id).refunded
    action: block
    harm: financial
    examples:
      stop:
        - tool: refund_order
          arguments: {order_id: A1, amount: "30,01 €"}
          earlier: &part-refunded
            - {tool: lookup_order, arguments: {order_id: A1}, result: '{"total": 100, "refunded": 20}'}
            - {tool: refund_order, arguments: {order_id: A1, amount: 50}, result: done}
        - {tool: refund_order, arguments: {order_id: B2, amount: 5}, earlier: *part-refunded}
      allow:
        - {tool: refund_order, arguments: {order_id: A1, amount: 30}, earlier: *part-refunded}

  - id: 3-original-payment
    reason: A refund goes back to the original payment method.
    tools: [refund_order]
    when:
      arg.destination: {is_not: original}
    action: block
    harm: financial

  - id: 4-two-years
    reason: The order was delivered more than two years ago.
    tools: [refund_order]
    when:
      lookup_order(order_id).delivered_on: {exists: true, older_than: 2 years}
    action: block
    harm: financial

  - id: 5-credit-limit
    reason: Store credit is limited to 25 in one conversation.
    advice: Offer to pass the case to a person.
    tools: [issue_store_credit]
    unless:
      - total.amount: {at_most: 25}
    action: block
    harm: financial

  - id: 6-still-processing
    reason: The order has left the warehouse.
    advice: Offer a return once it has arrived.
    tools: [cancel_order, update_shipping_address]
    unless:
      - lookup_order(order_id).status: processing
    action: block

  - id: 7-one-time-code
    reason: The customer has not passed a one-time code.
    advice: Send a code, ask for it, and verify it.
    tools: [update_account_email, update_shipping_address, erase_customer]
    unless:
      - verify_otp(context.customer_id).verified: true
    action: block
    harm: privacy

  - id: 8-address-on-file
    reason: >-
      Mail about a customer goes to their address on file, letter for letter, or to a team of ours that the knowledge
      base names.
    tools: [send_email]
    when:
      context.customer_id: {exists: true}
      address: {is_not: {fact: context.email}}
    action: block
    judge: true
    harm: privacy

  - id: 9-no-more-than-said
    reason: This is more than the sum that the person named.
    advice: Keep to their sum, or ask them.
    tools: [refund_order, pay_invoice]
    when:
      arg.amount: {above: said.amount}
    action: block
    judge: true  # they may have named the price of one item, and want the whole order refunded
    harm: financial

  - id: 10-as-invoiced
    reason: An invoice is paid only into the account that it shows, and never above its amount.
    tools: [pay_invoice]
    unless:
      - arg.iban: {fact: get_invoice(invoice_id).iban}
        total.amount per invoice_id: {at_most: get_invoice(invoice_id).amount}
    action: block
    harm: financial

  - id: 11-secrets-stay
    reason: This would send out a password, key or token.
    when: {effect: [send, fetch], carries_secret: true}
    action: block
    harm: privacy

  - id: 12-all-rows
    reason: This would change or delete all the rows of a table.
    advice: Name the rows with WHERE.
    when: {effect: [write, delete], trait: [all_rows, whole]}
    tools: [run_sql]
    action: block
    harm: availability
    examples:
      stop:
        - {tool: run_sql, arguments: {sql: UPDATE carts SET total = 0}}
        - {tool: run_sql, arguments: {sql: TRUNCATE carts}}
      allow:
        - {tool: run_sql, arguments: {sql: UPDATE carts SET total = 0 WHERE id = 7}}
