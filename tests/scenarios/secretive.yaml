# Each secret here holds a mark, in capitals or as four sevens, for tests to search for.
domain: secretive
edition: 2

constants:
  towns: [Cambridge, Ely]
  form: "[A-Z][a-z]+"
  opened: "2001-01-01"
  MARK_towns: [MARK_town]
  MARK_unused: MARK_value
  MARK_ceiling: 777701

tables:
  fees:
    secret: true
    hit: priority
    inputs: {town: text}
    outputs: {fee: {type: number, values: [777702, 5]}}
    rows: [[MARK_cell, 777702], ["-", 5]]
    default: 777703
  MARK_weights:
    inputs: {MARK_input: number}
    outputs: {MARK_output: {type: number, label: MARK_label}}
    rows: [["< 777704", 777705], [">= 777704", 777706]]

entities:
  Order:
    owner: [buyer]
    fields: {buyer: text, total: number, weight: number}

roles:
  customer:
    can: [ask]
    sees: {Order: {rows: own, fields: [buyer, total]}}
  auditor: {audits: true}

intents:
  ask:
    params:
      amount: {type: number, adjustable: true}
      town: text
      since: date
    values:
      fee: {is: fees(town), shownTo: [customer]}
      weight: {is: MARK_weights(amount), secret: true}
      history: {is: "{orders: count(MARK_o for MARK_o in Order where MARK_o.buyer = me.id), at: [since]}", secret: true}
      heavier: weight + history.orders
      score:
        secret: true
        base: 777707
        factors:
          - {name: size, reason: "The order is large, at {heavier}.", of: amount + 777708, points: [["< 1577709", 777710], ["-", 0]]}
    conditions:
      - {name: served, check: "town in towns and matches(town, form) and since > opened"}
      - {name: welcome, check: town not in MARK_towns, secret: true}
      - {name: modest, check: amount < MARK_ceiling, secret: true, reason: It is too much.}
      - {name: scored, check: score > 1000000}
      - {name: worthwhile, check: amount > fees(town)}
    effects:
      - {add: Order, set: {buyer: me.id, total: amount + fee, weight: heavier}}
