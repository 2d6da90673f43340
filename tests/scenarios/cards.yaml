# A card issuer whose roles each see another part of a customer, for search, the Person page and outcomes.
domain: cards
title: Example Cards
timezone: America/New_York
open: true

entities:
  Customer:
    owner: [userId]
    fields:
      userId: text
      name: {type: text, personal: true}
      email: {type: text, personal: true}
      recommended: bool
      region: {type: text, personal: true, protected: true}
  Card:
    fields: {customer: Customer, limit: number}
  Flag:
    fields: {customer: Customer, note: {type: text, personal: true}}

roles:
  customer:
    can: [join, move, apply, recommend]
    sees:
      Customer: {rows: own, fields: all}
      Card: {rows: row.customer.userId = me.id, fields: all}
      "*": {rows: own, fields: all}
  support:
    can: [flag, recommend]
    reviews: true
    reverses: true
    seesProposers: true
    sees:
      Customer: {rows: all, fields: [userId, name]}
      Card: {rows: all, fields: all}
      Flag: {rows: all, fields: all}
  analyst:
    sees:
      Card: {rows: all, fields: [limit]}
  backend: {actsFor: [customer], records: true}
  privacy: {audits: true, erases: true}

intents:
  join:
    params: {id: text, name: text, email: text, region: {type: text, protected: true, personal: true}}
    conditions: [{name: has_email, check: "contains(email, '@')"}]
    effects: [{add: Customer, id: id, set: {userId: me.id, name: name, email: email, region: region}}]
  move:
    params: {customer: Customer, region: {type: text, protected: true, personal: true}}
    effects: [{replace: customer.region, with: region}]
  apply:
    title: Apply for a card
    params:
      customer: Customer
      amount: number
      score: number
      sex: {type: text, personal: true, protected: true, optional: true}
    conditions:
      - {name: modest, check: amount <= 1000, waivable: true}
      - {name: scored, check: score >= 600}
      - {name: routine, check: amount != 777, otherwise: refer}
    effects: [{add: Card, set: {customer: customer, limit: amount}}]
  recommend:
    params: {customer: Customer, friend: Customer}
    subject: [customer]
    conditions: [{name: named, check: "friend.name != customer.name"}]
    effects: [{add: Card, set: {customer: customer, limit: 0}}, {replace: friend.recommended, with: true}]
  flag:
    params: {customer: Customer, note: text}
    subject: []
    effects: [{add: Flag, set: {customer: customer, note: note}}]
