## How numbers, money and dates are written. Take these from your language's CLDR data.

# What stands between groups of digits, and before the fraction. Write a space as { "\u00A0" }.
number-group = ,
number-point = .
# The digits in each group, from the right. The last is repeated, so 12,34,567 is "3 2".
number-groups = 3
# A number with fewer digits than this has no groups.
number-grouped-from = 4
money = { $sign }{ $symbol }{ $number }
# A currency that is written as its code, or any other unit.
with-unit = { $number }{ "\u00A0" }{ $unit }
percent = { $number }%
date = { $day } { $month ->
    [1] January
    [2] February
    [3] March
    [4] April
    [5] May
    [6] June
    [7] July
    [8] August
    [9] September
    [10] October
    [11] November
   *[12] December
} { $year }
time = { $date }, { $hour }:{ $minute } UTC
time-exact = { $date }, { $hour }:{ $minute }:{ $second } UTC
# What stands between the items of a list, but for the last two.
list-comma = ,{ " " }

## Values

yes = yes
no = no
none = none
unset = not set
value-withheld = withheld
erased = erased
unavailable = not available
quoted = “{ $text }”
and = { $a } and { $b }
or = { $a } or { $b }
named = { $a }: { $b }
days = { $n ->
    [one] 1 day
   *[other] { $count } days
}
years = { $n ->
    [one] 1 year
   *[other] { $count } years
}
month-count = { $n ->
    [one] 1 month
   *[other] { $count } months
}
hours = { $n ->
    [one] 1 hour
   *[other] { $count } hours
}
minutes = { $n ->
    [one] 1 minute
   *[other] { $count } minutes
}

## A cell of a table

cell-any = any
cell-anything-but = anything but { $a }
cell-bare = { $a }
cell-range = { $a } to { $b }
cell-over = { $b ->
    [time] after { $a }
   *[other] over { $a }
}
cell-under = { $b ->
    [time] before { $a }
   *[other] under { $a }
}
cell-at-least = { $b ->
    [time] { $a } or later
   *[other] { $a } or more
}
cell-at-most = up to { $a }
