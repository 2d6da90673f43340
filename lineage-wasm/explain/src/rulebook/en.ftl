## Headings

checks = What is checked
values = What is worked out
effects = What then changes
parameters = What is asked for
tables = Tables
constants = Fixed values
invariants = What must always hold
roles = Who may do what

## Intents

asked-by = It may be requested by: { $a }.
asked-by-nobody = No role may request it.
irreversible = Once confirmed, it cannot be undone.
cost = It costs { $a }.
grant-title = { $a } for the role { $b }
grant = There must be one { $a } for which { $b }.
only-for = It applies only to the role { $a }.
passes-if = It passes if { $a }.
secret-rule = Its rule is secret. An auditor can see it.
secret-formula = How it is worked out is secret. An auditor can see it.
secret-table = Its rows are secret. An auditor can see them.
refers = If it fails, a person decides.
refers-on-error = If it cannot be evaluated, a person looks at the request.
waivable = A reviewer may waive it.
reason = The reason given: { $a }
remedy = The advice given: { $a }
value-is = It is { $a }.
formula = Its formula is { $a }
scorecard = It starts at { $a }. Each factor adds the points of its first band that matches.
shown-to = Shown to: { $a }.
optional = optional
personal = personal
protected = no check may use it
adjustable = a refusal may suggest another value
adds = A new { $a } is added
replaces = The { $a } is changed
removes = The { $a } is removed
always = This happens for a refused or referred request too.
sets = its { $a } becomes { $b }.
invariant = For each { $a }, { $b }.
transition = from { $a } to { $b }
transitions = { $a } may change only { $b }.

## Tables

hit = { $a ->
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
default = If none matches, it gives { $a }.
factor = Factor
band = Band
points = Points
any = any
otherwise = otherwise
anything-but = anything but { $a }
bare = { $a }
range = { $a } to { $b }
over = { $b ->
    [time] after { $a }
   *[other] over { $a }
}
under = { $b ->
    [time] before { $a }
   *[other] under { $a }
}
at-least = { $b ->
    [time] { $a } or later
   *[other] { $a } or more
}
at-most = up to { $a }

## Roles

can = May request { $a }.
acts-for = May act for: { $a }.
sees-all = Sees every { $a } record: { $b }.
sees-own = Sees their own { $a } records: { $b }.
sees-some = Sees the { $a } records that meet a condition: { $b }.
undeclared = undeclared
every-field = every field
audits = Sees everything, secrets included.
sees-proposers = Sees who made a request.
reviews = May review decisions.
reverses = May reverse decisions.
records = May record other systems’ decisions.
erases = May erase personal data.
adds-rules = May log a new version of the rules.
dry-runs = May try a request without logging it.
