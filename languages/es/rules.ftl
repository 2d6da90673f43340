## Clauses of a rule

rule-set = { $is ->
    [yes] { $a } tiene un valor
   *[no] { $a } no tiene valor
}
rule-equal = { $is ->
    [yes] { $a } es { $b }
   *[no] { $a } no es { $b }
}
rule-among = { $is ->
    [yes] { $a } figura entre { $b }
   *[no] { $a } no figura entre { $b }
}
rule-less = { $is ->
    [yes] { $a } es menor que { $b }
   *[no] { $a } es al menos { $b }
}
rule-more = { $is ->
    [yes] { $a } es mayor que { $b }
   *[no] { $a } no es mayor que { $b }
}
rule-earlier = { $is ->
    [yes] { $a } es anterior a { $b }
   *[no] { $a } no es anterior a { $b }
}
rule-later = { $is ->
    [yes] { $a } es posterior a { $b }
   *[no] { $a } no es posterior a { $b }
}
rule-contains = { $is ->
    [yes] { $a } contiene { $b }
   *[no] { $a } no contiene { $b }
}
rule-starts-with = { $is ->
    [yes] { $a } empieza por { $b }
   *[no] { $a } no empieza por { $b }
}
rule-ends-with = { $is ->
    [yes] { $a } termina en { $b }
   *[no] { $a } no termina en { $b }
}
rule-matches = { $is ->
    [yes] { $a } tiene la forma { $b }
   *[no] { $a } no tiene la forma { $b }
}
rule-exists = { $is ->
    [yes] hay { $a }
   *[no] no hay { $a }
}
rule-marked = { $is ->
    [yes] en «{ $a }» consta «{ $b }»
   *[no] en «{ $a }» no consta «{ $b }»
}
rule-holds = { $is ->
    [yes] se cumple «{ $a }»
   *[no] no se cumple «{ $a }»
}
rule-constant = { $is ->
    [yes] la regla siempre lo permite
   *[no] la regla nunca lo permite
}

## Phrases of a rule. A label's gender is not known, so other languages quote it with no article.

rule-with-value = { $a } ({ $b })
rule-with-result = { $a }, es decir, { $b }
rule-with-moment = la fecha { $b }, es decir, { $a }
rule-aside-end = ,
rule-span = { $unit ->
    [minutes] tantos minutos como { $a }
    [hours] tantas horas como { $a }
    [weeks] tantas semanas como { $a }
    [months] tantos meses como { $a }
    [years] tantos años como { $a }
   *[days] tantos días como { $a }
}
rule-request = solicitud
rule-decision = la decisión
rule-parameter = «{ $label }»
rule-field = «{ $label }» de «{ $owner }»
rule-its-field = «{ $label }»
rule-this-row = «{ $owner }» de esta solicitud
rule-row-id = la referencia de la ficha
rule-me-id = la persona solicitante
rule-me-role = la función de la persona solicitante
rule-now = la hora de la decisión
rule-today = la hora de inicio del día
rule-decision-date = la fecha de la decisión
rule-member = «{ $a }» en { $b }
rule-plus = { $a } más { $b }
rule-minus = { $a } menos { $b }
rule-times = { $a } por { $b }
rule-divided = { $a } dividido entre { $b }
rule-power = { $a } elevado a { $b }
rule-mod = la parte que resta al dividir { $a } entre { $b }
rule-negated = menos { $a }
rule-after = { $b } después de { $a }
rule-before = { $b } antes de { $a }
rule-between = la duración desde { $b } hasta { $a }
rule-round = { $a } con redondeo a { $b } decimales
rule-round-half-up = { $a } con redondeo a { $b } decimales
rule-floor = { $a } con redondeo a la baja
rule-ceiling = { $a } con redondeo al alza
rule-least = la cifra menor entre { $a }
rule-greatest = la cifra mayor entre { $a }
rule-years-between = la cantidad de años completos desde { $a } hasta { $b }
rule-months-between = la cantidad de meses completos desde { $a } hasta { $b }
rule-days-between = la cantidad de días desde { $a } hasta { $b }
rule-year = la cifra del año de { $a }
rule-month = la cifra del mes de { $a }
rule-day = la cifra del día del mes de { $a }
rule-weekday = la cifra del día de la semana, desde el lunes, de { $a }
rule-as-date = { $a } como fecha
rule-lower = { $a } en minúsculas
rule-upper = { $a } en mayúsculas
rule-trim = { $a } sin espacios en los extremos
rule-table = lo que da la tabla «{ $name }» para { $a }
rule-table-rows = { $n ->
    [0] lo que da la tabla «{ $name }» si ninguna fila corresponde a { $a }
    [one] lo que da la fila { $rows } de la tabla «{ $name }» para { $a }
   *[other] lo que dan las filas { $rows } de la tabla «{ $name }» para { $a }
}
rule-abs = la magnitud de { $a }
rule-len = la longitud de { $a }
rule-concat = la unión de { $a }
rule-coalesce = lo primero que tenga valor entre { $a }
rule-if = [{ $a } si { $test }; si no, { $b }]
rule-whether = [si { $a }]
rule-rows = fichas de «{ $a }»
rule-rows-matching = fichas de «{ $a }» que cuentan
rule-rows-where = fichas de «{ $a }» [en las que { $b }]
rule-count = la cantidad de { $a }
rule-sum = la suma de «{ $b }» en las { $a }
rule-min = la cifra más baja de «{ $b }» en las { $a }
rule-max = la cifra más alta de «{ $b }» en las { $a }
