## Clauses of a rule

rule-set = { $is ->
    [yes] { $a } a une valeur
   *[no] { $a } n’a pas de valeur
}
rule-equal = { $is ->
    [yes] { $a } est { $b }
   *[no] { $a } n’est pas { $b }
}
rule-among = { $is ->
    [yes] { $a } figure parmi { $b }
   *[no] { $a } ne figure pas parmi { $b }
}
rule-less = { $is ->
    [yes] { $a } n’atteint pas { $b }
   *[no] { $a } atteint au moins { $b }
}
rule-more = { $is ->
    [yes] { $a } dépasse { $b }
   *[no] { $a } ne dépasse pas { $b }
}
rule-earlier = { $is ->
    [yes] { $a } se situe avant { $b }
   *[no] { $a } ne se situe pas avant { $b }
}
rule-later = { $is ->
    [yes] { $a } se situe après { $b }
   *[no] { $a } ne se situe pas après { $b }
}
rule-contains = { $is ->
    [yes] { $a } contient { $b }
   *[no] { $a } ne contient pas { $b }
}
rule-starts-with = { $is ->
    [yes] { $a } commence par { $b }
   *[no] { $a } ne commence pas par { $b }
}
rule-ends-with = { $is ->
    [yes] { $a } se termine par { $b }
   *[no] { $a } ne se termine pas par { $b }
}
rule-matches = { $is ->
    [yes] { $a } a la forme { $b }
   *[no] { $a } n’a pas la forme { $b }
}
rule-exists = { $is ->
    [yes] il existe des { $a }
   *[no] il n’existe pas de { $a }
}
rule-marked = { $is ->
    [yes] « { $a } » porte la mention « { $b } »
   *[no] « { $a } » ne porte pas la mention « { $b } »
}
rule-holds = { $is ->
    [yes] « { $a } » s’applique
   *[no] « { $a } » ne s’applique pas
}
rule-constant = { $is ->
    [yes] la règle le permet toujours
   *[no] la règle ne le permet jamais
}

## Phrases of a rule. A label's gender is not known, so other languages quote it with no article.

rule-with-value = { $a } ({ $b })
rule-with-result = { $a }, soit { $b }
rule-with-moment = le { $b }, soit { $a }
rule-aside-end = ,
rule-span = { $unit ->
    [minutes] autant de minutes que { $a }
    [hours] autant d’heures que { $a }
    [weeks] autant de semaines que { $a }
    [months] autant de mois que { $a }
    [years] autant d’années que { $a }
   *[days] autant de jours que { $a }
}
rule-request = demande
rule-decision = la décision
rule-parameter = « { $label } »
rule-field = « { $label } » de « { $owner } »
rule-its-field = « { $label } »
rule-this-row = « { $owner } » de cette demande
rule-row-id = la référence de la fiche
rule-me-id = la personne qui fait la demande
rule-me-role = la fonction de la personne qui fait la demande
rule-now = l’heure de la décision
rule-today = l’heure du début de la journée
rule-decision-date = la date de la décision
rule-member = « { $a } » dans { $b }
rule-plus = { $a } plus { $b }
rule-minus = { $a } moins { $b }
rule-times = { $a } fois { $b }
rule-divided = { $a } divisé par { $b }
rule-power = { $a } puissance { $b }
rule-mod = la part restante de { $a } divisé par { $b }
rule-negated = moins { $a }
rule-after = { $b } après { $a }
rule-before = { $b } avant { $a }
rule-between = la durée entre { $b } et { $a }
rule-round = l’arrondi de { $a } à { $b } décimales
rule-round-half-up = l’arrondi de { $a } à { $b } décimales
rule-floor = l’arrondi inférieur de { $a }
rule-ceiling = l’arrondi supérieur de { $a }
rule-least = la plus petite valeur parmi { $a }
rule-greatest = la plus grande valeur parmi { $a }
rule-years-between = la durée en années révolues entre { $a } et { $b }
rule-months-between = la durée en mois révolus entre { $a } et { $b }
rule-days-between = la durée en jours entre { $a } et { $b }
rule-year = l’année de { $a }
rule-month = la valeur du mois de { $a }
rule-day = la valeur du jour du mois de { $a }
rule-weekday = la valeur du jour de la semaine, à partir du lundi, de { $a }
rule-as-date = { $a } en tant que date
rule-lower = { $a } en minuscules
rule-upper = { $a } en majuscules
rule-trim = { $a } sans espaces aux extrémités
rule-table = ce que donne le tableau « { $name } » pour { $a }
rule-table-rows = { $n ->
    [0] ce que donne le tableau « { $name } » quand aucune ligne ne correspond à { $a }
    [one] ce que donne la ligne { $rows } du tableau « { $name } » pour { $a }
   *[other] ce que donnent les lignes { $rows } du tableau « { $name } » pour { $a }
}
rule-abs = la valeur absolue de { $a }
rule-len = la longueur de { $a }
rule-concat = la suite formée de { $a }
rule-coalesce = la première valeur renseignée parmi { $a }
rule-if = [{ $a } si { $test }, sinon { $b }]
rule-whether = [l’affirmation : { $a }]
rule-rows = fiches « { $a } »
rule-rows-matching = fiches « { $a } » concernées
rule-rows-where = fiches « { $a } » [où { $b }]
rule-count = la quantité de { $a }
rule-sum = la somme de « { $b } » des { $a }
rule-min = la plus petite valeur de « { $b } » des { $a }
rule-max = la plus grande valeur de « { $b } » des { $a }
