# yaml-language-server: $schema=domain.schema.json
# What there is, who may do and see what, and the rules. Try it with `lineage domain check` and `lineage domain test`.
domain: NAME
edition: 2
title: Refunds
timezone: UTC
controller: {name: Your company, contact: decisions@example.com}

entities:
  Order:
    owner: [customerId]
    fields:
      customerId: text
      total: {type: number, label: order total, unit: EUR}
      refunded: {type: number, label: amount refunded, unit: EUR}
      placedAt: {type: time, label: order date}

roles:
  customer:
    can: [place_order, request_refund]
    sees:
      Order: {rows: own, fields: all}
  support:
    reviews: true
    reverses: true
    erases: true
    seesProposers: true
    sees:
      Order: {rows: all, fields: all}
  backend:
    actsFor: [customer]
  auditor:
    audits: true

intents:
  place_order:
    title: Place an order
    shownTo: [support]
    params:
      orderId: text
      total: {type: number, unit: EUR}
    conditions:
      - {name: positive, check: total > 0}
    effects:
      - add: Order
        id: orderId
        set: {customerId: me.id, total: total, refunded: 0, placedAt: now}
  request_refund:
    title: Ask for a refund
    shownTo: [support]
    params:
      order: Order
      amount: {type: number, label: refund, unit: EUR, adjustable: true}
    conditions:
      - {name: positive, check: amount > 0}
      - name: in_time
        check: order.placedAt + 30 days >= now
        reason: Refunds are open for 30 days after an order.
        waivable: true
      - name: within_total
        check: order.refunded + amount <= order.total
        reason: The refunds together would exceed the order's total of {order.total}.
    effects:
      - {replace: order.refunded, with: order.refunded + amount}

tests:
  - name: A refund within the total is granted
    given:
      - &order {intent: place_order, at: "2026-03-01T09:00:00Z", params: {orderId: A1, total: 80}}
    propose: {intent: request_refund, at: "2026-03-31T09:00:00Z", params: {order: A1, amount: 80}}
    expect: {status: confirmed}
  - name: A refund that is late and too large has both reasons
    given: [*order]
    propose: {intent: request_refund, at: "2026-04-01T09:00:00Z", params: {order: A1, amount: 81}}
    expect: {status: rejected, reasons: [in_time, within_total]}
