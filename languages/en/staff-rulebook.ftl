## Headings

rulebook-checks = What is checked
rulebook-values = What is worked out
rulebook-effects = What then changes
rulebook-parameters = What is asked for
rulebook-tables = Tables
rulebook-constants = Fixed values
rulebook-invariants = What must always hold
rulebook-roles = Who may do what

## Intents

rulebook-asked-by = It may be requested by: { $a }.
rulebook-asked-by-nobody = No role may request it.
rulebook-irreversible = Once confirmed, it cannot be undone.
rulebook-cost = It costs { $a }.
rulebook-grant-title = { $a } for the role { $b }
rulebook-grant = There must be one { $a } for which { $b }.
rulebook-only-for = It applies only to the role { $a }.
rulebook-passes-if = It passes if { $a }.
rulebook-secret-rule = Its rule is secret. An auditor can see it.
rulebook-secret-formula = How it is worked out is secret. An auditor can see it.
rulebook-secret-table = Its rows are secret. An auditor can see them.
rulebook-refers = If it fails, a person decides.
rulebook-refers-on-error = If it cannot be evaluated, a person looks at the request.
rulebook-waivable = A reviewer may waive it.
rulebook-reason = The reason given: { $a }
rulebook-remedy = The advice given: { $a }
rulebook-value-is = It is { $a }.
rulebook-formula = Its formula is { $a }
rulebook-scorecard = It starts at { $a }. Each factor adds the points of its first band that matches.
rulebook-shown-to = Shown to: { $a }.
rulebook-optional = optional
rulebook-personal = personal
rulebook-protected = no check may use it
rulebook-adjustable = a refusal may suggest another value
rulebook-adds = A new { $a } is added
rulebook-replaces = The { $a } is changed
rulebook-removes = The { $a } is removed
rulebook-always = This happens for a refused or referred request too.
rulebook-sets = its { $a } becomes { $b }.
rulebook-invariant = For each { $a }, { $b }.
rulebook-transition = from { $a } to { $b }
rulebook-transitions = { $a } may change only { $b }.

## Tables

rulebook-hit = { $a ->
    [unique] At most one row may match.
    [first] The first row that matches applies.
    [any] All the rows that match must agree.
    [priority] Of the rows that match, the one whose result ranks highest applies.
    [output-order] Every row that matches applies, in the order of the results’ rank.
    [sum] The results of the rows that match are added up.
    [min] The lowest result of the rows that match applies.
    [max] The highest result of the rows that match applies.
    [count] The rows that match are counted.
   *[other] Every row that matches applies.
}
rulebook-default = If none matches, it gives { $a }.
rulebook-factor = Factor
rulebook-band = Band
rulebook-points = Points
rulebook-otherwise = otherwise

## Roles

rulebook-can = May request { $a }.
rulebook-acts-for = May act for: { $a }.
rulebook-sees-all = Sees every { $a } record: { $b }.
rulebook-sees-own = Sees their own { $a } records: { $b }.
rulebook-sees-some = Sees the { $a } records that meet a condition: { $b }.
rulebook-undeclared = undeclared
rulebook-every-field = every field
rulebook-audits = Sees everything, secrets included.
rulebook-sees-proposers = Sees who made a request.
rulebook-reviews = May review decisions.
rulebook-overturns = May overturn a refusal that nobody appealed.
rulebook-second-reviewer = A corrected input needs a second reviewer.
rulebook-keep = Its personal values are kept for at least { $a }.
rulebook-erase = Its personal values are kept for at most { $a }, unless a hold or an open case needs them.
rulebook-reverses = May reverse decisions.
rulebook-records = May record other systems’ decisions.
rulebook-erases = May erase personal data.
rulebook-adds-rules = May log a new version of the rules.
rulebook-dry-runs = May try a request without logging it.
