## How numbers, money and dates are written

number-group = { "\u202F" }
number-point = ,
number-groups = 3
number-grouped-from = 4
money = { $sign }{ $number }{ "\u00A0" }{ $symbol }
with-unit = { $number }{ "\u00A0" }{ $unit }
percent = { $number }{ "\u202F" }%
date = { $day ->
    [1] 1er
   *[other] { $day }
} { $month ->
    [1] janvier
    [2] février
    [3] mars
    [4] avril
    [5] mai
    [6] juin
    [7] juillet
    [8] août
    [9] septembre
    [10] octobre
    [11] novembre
   *[12] décembre
} { $year }
time = { $date } à { $hour }:{ $minute } UTC
time-exact = { $date } à { $hour }:{ $minute }:{ $second } UTC
list-comma = ,{ " " }

## Values

yes = oui
no = non
none = aucun
unset = non renseigné
value-withheld = non communiqué
erased = effacé
unavailable = non disponible
quoted = « { $text } »
and = { $a } et { $b }
or = { $a } ou { $b }
named = { $a } : { $b }
days = { $n ->
    [one] { $count } jour
   *[other] { $count } jours
}
years = { $n ->
    [one] { $count } an
   *[other] { $count } ans
}
month-count = { $n ->
   *[other] { $count } mois
}
hours = { $n ->
    [one] { $count } heure
   *[other] { $count } heures
}
minutes = { $n ->
    [one] { $count } minute
   *[other] { $count } minutes
}

## A cell of a table

cell-any = quelconque
cell-anything-but = tout sauf { $a }
cell-bare = { $a }
cell-range = de { $a } à { $b }
cell-over = { $b ->
    [time] après le { $a }
   *[other] plus de { $a }
}
cell-under = { $b ->
    [time] avant le { $a }
   *[other] moins de { $a }
}
cell-at-least = { $b ->
    [time] à partir du { $a }
   *[other] { $a } ou plus
}
cell-at-most = jusqu’à { $a }
