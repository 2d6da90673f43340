## Clauses of a rule

rule-set = { $is ->
    [yes] { $a } ist angegeben
   *[no] { $a } ist nicht angegeben
}
rule-equal = { $is ->
    [yes] { $a } ist { $b }
   *[no] { $a } ist nicht { $b }
}
rule-among = { $is ->
    [yes] { $a } zählt zu den Werten { $b }
   *[no] { $a } zählt nicht zu den Werten { $b }
}
rule-less = { $is ->
    [yes] { $a } ist kleiner als { $b }
   *[no] { $a } ist mindestens { $b }
}
rule-more = { $is ->
    [yes] { $a } ist größer als { $b }
   *[no] { $a } ist nicht größer als { $b }
}
rule-earlier = { $is ->
    [yes] { $a } ist früher als { $b }
   *[no] { $a } ist nicht früher als { $b }
}
rule-later = { $is ->
    [yes] { $a } ist später als { $b }
   *[no] { $a } ist nicht später als { $b }
}
rule-contains = { $is ->
    [yes] { $a } enthält { $b }
   *[no] { $a } enthält nicht { $b }
}
rule-starts-with = { $is ->
    [yes] { $a } beginnt mit { $b }
   *[no] { $a } beginnt nicht mit { $b }
}
rule-ends-with = { $is ->
    [yes] { $a } endet auf { $b }
   *[no] { $a } endet nicht auf { $b }
}
rule-matches = { $is ->
    [yes] { $a } hat die Form { $b }
   *[no] { $a } hat nicht die Form { $b }
}
rule-exists = { $is ->
    [yes] es gibt { $a }
   *[no] es gibt keine { $a }
}
rule-marked = { $is ->
    [yes] „{ $b }“ trifft laut { $a } zu
   *[no] „{ $b }“ trifft laut { $a } nicht zu
}
rule-holds = { $is ->
    [yes] „{ $a }“ trifft zu
   *[no] „{ $a }“ trifft nicht zu
}
rule-constant = { $is ->
    [yes] die Regel lässt dies immer zu
   *[no] die Regel lässt dies nie zu
}

## Phrases of a rule. German has no articles before labels, whose gender is not known.

rule-with-value = { $a } ({ $b })
rule-with-result = { $a }, also { $b }
rule-with-moment = { $b }, also { $a }
rule-aside-end = ,
rule-span = { $unit ->
    [minutes] so viele Minuten wie { $a }
    [hours] so viele Stunden wie { $a }
    [weeks] so viele Wochen wie { $a }
    [months] so viele Monate wie { $a }
    [years] so viele Jahre wie { $a }
   *[days] so viele Tage wie { $a }
}
rule-request = Antrag
rule-decision = dem Entscheidungszeitpunkt
rule-parameter = „{ $label }“
rule-field = „{ $label }“ laut { $owner }
rule-its-field = „{ $label }“
rule-this-row = „{ $owner }“ dieses Antrags
rule-row-id = die Kennung des Datensatzes
rule-me-id = die antragstellende Person
rule-me-role = die Rolle der antragstellenden Person
rule-now = Entscheidungszeitpunkt
rule-today = Tagesbeginn
rule-decision-date = Entscheidungsdatum
rule-member = „{ $a }“ aus { $b }
rule-plus = { $a } plus { $b }
rule-minus = { $a } minus { $b }
rule-times = { $a } mal { $b }
rule-divided = { $a } geteilt durch { $b }
rule-power = { $a } hoch { $b }
rule-mod = der Rest von { $a } geteilt durch { $b }
rule-negated = minus { $a }
rule-after = { $b } nach { $a }
rule-before = { $b } vor { $a }
rule-between = die Zeit seit { $b } bis { $a }
rule-round = { $a } gerundet auf { $b } Stellen
rule-round-half-up = { $a } kaufmännisch gerundet auf { $b } Stellen
rule-floor = { $a } abgerundet
rule-ceiling = { $a } aufgerundet
rule-least = das Minimum von { $a }
rule-greatest = das Maximum von { $a }
rule-years-between = die Zahl der vollen Jahre von { $a } bis { $b }
rule-months-between = die Zahl der vollen Monate von { $a } bis { $b }
rule-days-between = die Zahl der Tage von { $a } bis { $b }
rule-year = das Jahr von { $a }
rule-month = der Monat von { $a }
rule-day = der Tag im Monat von { $a }
rule-weekday = der Wochentag, ab Montag gezählt, von { $a }
rule-as-date = { $a } als Datum
rule-lower = { $a } in Kleinbuchstaben
rule-upper = { $a } in Großbuchstaben
rule-trim = { $a } ohne Leerzeichen am Rand
rule-table = Ergebnis der Tabelle „{ $name }“ für { $a }
rule-table-rows = { $n ->
    [0] Ergebnis der Tabelle „{ $name }“ ohne passende Zeile für { $a }
    [one] Zeile { $rows } der Tabelle „{ $name }“ für { $a }
   *[other] Ergebnis der Zeilen { $rows } der Tabelle „{ $name }“ für { $a }
}
rule-abs = der Absolutbetrag von { $a }
rule-len = die Länge von { $a }
rule-concat = der Text aus { $a }
rule-coalesce = der erste angegebene Wert von { $a }
rule-if = [{ $a }, wenn gilt: { $test }; sonst { $b }]
rule-whether = [die Aussage: { $a }]
rule-rows = Datensätze „{ $a }“
rule-rows-matching = passenden Datensätze „{ $a }“
rule-rows-where = Datensätze „{ $a }“ [für die gilt: { $b }]
rule-count = die Anzahl der { $a }
rule-sum = die Summe von „{ $b }“ der { $a }
rule-min = das Minimum von „{ $b }“ der { $a }
rule-max = das Maximum von „{ $b }“ der { $a }
