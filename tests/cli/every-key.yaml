# One of each mapping that a domain file can hold. schema.test.ts asks the reader which keys each takes.
domain: sample
edition: 2
controller: {name: Sample}
retention: {keep: 25 months}
tables:
  rate:
    inputs: {size: {type: number}}
    outputs: {rate: {type: number}}
    rows: [["-", 1]]
entities:
  Permit:
    fields: {holder: {type: text}}
roles:
  agent:
    can: [act]
    sees: {Permit: {rows: all, fields: all}}
    preapproval:
      for: [act]
      grant: {entity: Permit, where: grant.holder = me.id}
intents:
  act:
    params: {size: {type: number}}
    values:
      price: {is: rate(size)}
      points: {factors: [{name: large, of: size, points: [["-", 1]]}]}
    conditions: [{name: small, check: size < 5}]
    effects: [{add: Permit, set: {holder: me.id}}]
    irreversible: {point: sent}
    cost: {amount: price}
invariants: [{name: held, each: Permit, check: row.holder != null}]
tests:
  - given: [{intent: act, params: {size: 1}, status: rejected}]
    propose: {intent: act, params: {size: 1}}
    expect: {failedCheck: grant}
