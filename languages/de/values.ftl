## How numbers, money and dates are written

number-group = .
number-point = ,
number-groups = 3
number-grouped-from = 4
money = { $sign }{ $number }{ "\u00A0" }{ $symbol }
with-unit = { $number }{ "\u00A0" }{ $unit }
percent = { $number }{ "\u00A0" }%
date = { $day }. { $month ->
    [1] Januar
    [2] Februar
    [3] März
    [4] April
    [5] Mai
    [6] Juni
    [7] Juli
    [8] August
    [9] September
    [10] Oktober
    [11] November
   *[12] Dezember
} { $year }
time = { $date }, { $hour }:{ $minute } UTC
time-exact = { $date }, { $hour }:{ $minute }:{ $second } UTC
list-comma = ,{ " " }

## Values

yes = ja
no = nein
none = keine
unset = nicht angegeben
value-withheld = nicht offengelegt
erased = gelöscht
unavailable = nicht verfügbar
quoted = „{ $text }“
and = { $a } und { $b }
or = { $a } oder { $b }
named = { $a }: { $b }
days = { $n ->
    [one] 1 Tag
   *[other] { $count } Tage
}
years = { $n ->
    [one] 1 Jahr
   *[other] { $count } Jahre
}
month-count = { $n ->
    [one] 1 Monat
   *[other] { $count } Monate
}
hours = { $n ->
    [one] 1 Stunde
   *[other] { $count } Stunden
}
minutes = { $n ->
    [one] 1 Minute
   *[other] { $count } Minuten
}

## A cell of a table

cell-any = beliebig
cell-anything-but = alles außer { $a }
cell-bare = { $a }
cell-range = { $a } bis { $b }
cell-over = { $b ->
    [time] nach { $a }
   *[other] über { $a }
}
cell-under = { $b ->
    [time] vor { $a }
   *[other] unter { $a }
}
cell-at-least = { $b ->
    [time] ab { $a }
   *[other] ab { $a }
}
cell-at-most = bis { $a }
