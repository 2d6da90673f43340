# A lender's pricing table, alone. `tables.ts` gives the same rows to GoRules ZEN.
domain: pricing
edition: 2

tables:
  pricing:
    inputs: {points: number, amount: number}
    outputs: {apr: number, limit: number}
    rows:
      - ["< 660", "<= 5000", 17.9, 8000]
      - ["< 660", "> 5000", 19.9, 8000]
      - ["[660..700)", "<= 5000", 11.9, 15000]
      - ["[660..700)", "> 5000", 10.9, 15000]
      - [">= 700", "-", 6.9, 30000]

roles:
  caller: {can: [price]}

intents:
  price:
    params: {points: number, amount: number}
    values:
      offer: pricing(points, amount)
