# A small lender, for the tests of cases and of retention.
domain: lender
edition: 2
title: Example Lender
entities:
  Account:
    owner: [holder]
    fields: {holder: text, name: {type: text, personal: true}}
  Loan:
    owner: [holder]
    fields: {holder: text, account: Account, amount: {type: number, unit: EUR, personal: true}}
roles:
  customer:
    can: [open, apply]
    sees: {Account: {rows: own, fields: all}, Loan: {rows: own, fields: all}}
  partner:
    sees: {Account: {rows: all, fields: [holder]}}
  agent: {actsFor: [customer]}
  reviewer:
    reviews: true
    reverses: true
    erases: true
    seesProposers: true
    sees: {Account: {rows: all, fields: all}, Loan: {rows: all, fields: all}}
  manager:
    reviews: true
    overturns: true
    seesProposers: true
    sees: {Account: {rows: all, fields: all}, Loan: {rows: all, fields: all}}
  auditor: {audits: true}
intents:
  open:
    title: Open an account
    params: {id: text, name: {type: text, personal: true}}
    effects: [{add: Account, id: id, set: {holder: me.id, name: name}}]
  apply:
    title: Apply for a loan
    shownTo: [reviewer, manager]
    params:
      account: Account
      amount: {type: number, unit: EUR, personal: true}
      score: {type: number, label: credit score, personal: true, optional: true}
      health: {type: text, personal: true, optional: true, shownTo: []}
    conditions:
      - {name: scored, check: score >= 600, onError: refer, reason: Your credit score is too low.}
      - {name: small, check: amount <= 5000, waivable: true, reason: We lend at most EUR 5000.}
    effects: [{add: Loan, set: {holder: me.id, account: account, amount: amount}}]
