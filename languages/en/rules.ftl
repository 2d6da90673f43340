## Clauses of a rule

rule-set = { $is ->
    [yes] { $a } is set
   *[no] { $a } is not set
}
rule-equal = { $is ->
    [yes] { $a } is { $b }
   *[no] { $a } is not { $b }
}
rule-among = { $is ->
    [yes] { $a } is among { $b }
   *[no] { $a } is not among { $b }
}
rule-less = { $is ->
    [yes] { $a } is less than { $b }
   *[no] { $a } is at least { $b }
}
rule-more = { $is ->
    [yes] { $a } is more than { $b }
   *[no] { $a } is not more than { $b }
}
rule-earlier = { $is ->
    [yes] { $a } is earlier than { $b }
   *[no] { $a } is no earlier than { $b }
}
rule-later = { $is ->
    [yes] { $a } is later than { $b }
   *[no] { $a } is no later than { $b }
}
rule-contains = { $is ->
    [yes] { $a } contains { $b }
   *[no] { $a } does not contain { $b }
}
rule-starts-with = { $is ->
    [yes] { $a } starts with { $b }
   *[no] { $a } does not start with { $b }
}
rule-ends-with = { $is ->
    [yes] { $a } ends with { $b }
   *[no] { $a } does not end with { $b }
}
rule-matches = { $is ->
    [yes] { $a } has the form { $b }
   *[no] { $a } does not have the form { $b }
}
rule-exists = { $is ->
    [yes] there are { $a }
   *[no] there are no { $a }
}
rule-marked = { $is ->
    [yes] the { $a } is marked “{ $b }”
   *[no] the { $a } is not marked “{ $b }”
}
rule-holds = { $is ->
    [yes] “{ $a }” applies
   *[no] “{ $a }” does not apply
}
rule-constant = { $is ->
    [yes] the rule always allows this
   *[no] the rule never allows this
}

## Phrases of a rule. A label's gender is not known, so other languages quote it with no article.

rule-with-value = { $a } ({ $b })
rule-with-result = { $a }, which makes { $b }
rule-with-moment = { $b }, which is { $a }
# Closes the two above where the sentence goes on.
rule-aside-end = ,
rule-span = { $unit ->
    [minutes] as many minutes as { $a }
    [hours] as many hours as { $a }
    [weeks] as many weeks as { $a }
    [months] as many months as { $a }
    [years] as many years as { $a }
   *[days] as many days as { $a }
}
rule-request = request
rule-decision = the decision
rule-parameter = the { $label }
rule-field = the { $owner }’s { $label }
rule-its-field = their { $label }
rule-this-row = this { $owner }
rule-row-id = the record’s id
rule-me-id = the requester
rule-me-role = the requester’s role
rule-now = the time of the decision
rule-today = the start of the day
rule-decision-date = the date of the decision
rule-member = the { $a } in { $b }
rule-plus = { $a } plus { $b }
rule-minus = { $a } minus { $b }
rule-times = { $a } times { $b }
rule-divided = { $a } divided by { $b }
rule-power = { $a } to the power of { $b }
rule-mod = the remainder of { $a } divided by { $b }
rule-negated = minus { $a }
rule-after = { $b } after { $a }
rule-before = { $b } before { $a }
rule-between = the time from { $b } to { $a }
rule-round = { $a } rounded to { $b } places
rule-round-half-up = { $a } rounded to { $b } places
rule-floor = { $a } rounded down
rule-ceiling = { $a } rounded up
rule-least = the least of { $a }
rule-greatest = the greatest of { $a }
rule-years-between = the number of full years from { $a } to { $b }
rule-months-between = the number of full months from { $a } to { $b }
rule-days-between = the number of days from { $a } to { $b }
rule-year = the year of { $a }
rule-month = the month of { $a }
rule-day = the day of the month of { $a }
rule-weekday = the day of the week, counted from Monday, of { $a }
rule-as-date = { $a } as a date
rule-lower = { $a } in lower case
rule-upper = { $a } in capitals
rule-trim = { $a } without spaces at either end
rule-table = what the table “{ $name }” gives for { $a }
rule-table-rows = { $n ->
    [0] what the table “{ $name }” gives where no row fits { $a }
    [one] what row { $rows } of the table “{ $name }” gives for { $a }
   *[other] what rows { $rows } of the table “{ $name }” give for { $a }
}
rule-abs = the size of { $a }
rule-len = the length of { $a }
rule-concat = the text made of { $a }
rule-coalesce = the first that is set of { $a }
rule-if = [{ $a } if { $test }, otherwise { $b }]
rule-whether = [whether { $a }]
rule-rows = { $a } records
rule-rows-matching = matching { $a } records
rule-rows-where = { $a } records [where { $b }]
rule-count = the number of { $a }
rule-sum = the total { $b } of the { $a }
rule-min = the lowest { $b } of the { $a }
rule-max = the highest { $b } of the { $a }
