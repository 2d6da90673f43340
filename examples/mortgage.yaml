# A mortgage policy for the columns of the Boston HMDA data (Munnell, Tootell, Browne and McEneaney, 1996).
# The policy is ours, written for this example. The data records no reasons, and no lender is known to have used these
# rules or thresholds. docs/import.md has the command that runs the data through it.
domain: mortgage
title: Example mortgage policy (ours, not any lender's)
timezone: America/New_York
controller: {name: Example Lender, contact: decisions@lender.example}

entities:
  Mortgage:
    owner: [applicantId]
    fields:
      applicantId: text
      loanToValue: {type: number, label: loan-to-value ratio, personal: true}

roles:
  applicant:
    can: [apply]
    sees:
      Mortgage: {rows: own, fields: all}
  underwriter:
    reviews: true
    seesProposers: true
    sees:
      Mortgage: {rows: all, fields: all}
  auditor:
    audits: true

intents:
  apply:
    title: Apply for a mortgage
    shownTo: [underwriter]
    params:
      paymentsToIncome: {type: number, label: payments-to-income ratio, personal: true, adjustable: true, places: 2}
      loanToValue: {type: number, label: loan-to-value ratio, personal: true, adjustable: true, places: 2}
      creditGrade: {type: number, label: consumer credit grade, personal: true}
      publicRecord: {type: bool, label: public record of bad credit, personal: true}
      insuranceRefused: {type: bool, label: refusal of mortgage insurance, personal: true}
      # Kept so that an auditor can compare outcomes. No check may read a protected value.
      black: {type: bool, personal: true, protected: true, optional: true, shownTo: []}
      single: {type: bool, personal: true, protected: true, optional: true, shownTo: []}
      lenderDenied: {type: bool, label: denial by the real lender, personal: true, optional: true, shownTo: []}
    conditions:
      - name: affordable
        check: paymentsToIncome <= 0.43
        reason: Your debt payments would take {round(paymentsToIncome * 100, 1)}% of your income. The limit is 43%.
        remedy: Borrow less, or pay off other debts first.
        waivable: true
      - name: equity
        check: loanToValue <= 0.95
        reason: The loan would be {round(loanToValue * 100, 1)}% of the home's value. The limit is 95%.
        remedy: Make a larger down payment.
      - name: credit_history
        check: creditGrade <= 5 or not publicRecord
        reason: Your credit history shows both serious arrears and a public record of bad credit.
        waivable: true
      - name: insurable
        check: not insuranceRefused
        reason: Mortgage insurance was refused.
    effects:
      - add: Mortgage
        set: {applicantId: me.id, loanToValue: loanToValue}
