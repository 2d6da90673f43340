## How numbers, money and dates are written

number-group = .
number-point = ,
number-groups = 3
number-grouped-from = 5
money = { $sign }{ $number }{ "\u00A0" }{ $symbol }
with-unit = { $number }{ "\u00A0" }{ $unit }
percent = { $number }{ "\u00A0" }%
date = { $day } de { $month ->
    [1] enero
    [2] febrero
    [3] marzo
    [4] abril
    [5] mayo
    [6] junio
    [7] julio
    [8] agosto
    [9] septiembre
    [10] octubre
    [11] noviembre
   *[12] diciembre
} de { $year }
time = { $date }, { $hour }:{ $minute } UTC
time-exact = { $date }, { $hour }:{ $minute }:{ $second } UTC
list-comma = ,{ " " }

## Values

yes = sí
no = no
none = ninguno
unset = sin indicar
value-withheld = dato reservado
erased = dato suprimido
unavailable = no disponible
quoted = «{ $text }»
and = { $a } y { $b }
or = { $a } o { $b }
named = { $a }: { $b }
days = { $n ->
    [one] 1 día
   *[other] { $count } días
}
years = { $n ->
    [one] 1 año
   *[other] { $count } años
}
month-count = { $n ->
    [one] 1 mes
   *[other] { $count } meses
}
hours = { $n ->
    [one] 1 hora
   *[other] { $count } horas
}
minutes = { $n ->
    [one] 1 minuto
   *[other] { $count } minutos
}

## A cell of a table

cell-any = cualquiera
cell-anything-but = todo salvo { $a }
cell-bare = { $a }
cell-range = de { $a } a { $b }
cell-over = { $b ->
    [time] después del { $a }
   *[other] más de { $a }
}
cell-under = { $b ->
    [time] antes del { $a }
   *[other] menos de { $a }
}
cell-at-least = { $b ->
    [time] desde el { $a }
   *[other] { $a } o más
}
cell-at-most = hasta { $a }
