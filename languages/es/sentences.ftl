## Outcomes

status = { $status ->
    [confirmed] Aceptada
    [rejected] Denegada
    [referred] Remitida
    [reversed] Anulada
   *[noted] Anotada
}
kind = { $kind ->
    [Reversal] Anulación
    [Appeal] Recurso
    [Review] Revisión
    [Message] Mensaje
    [Correction] Corrección
    [Erasure] Supresión
    [Domain] Reglas nuevas
    [Confirmation] Comprobación externa
   *[other] Entrada
}
outcome = { $status ->
    [confirmed] Esta solicitud fue aceptada.
    [rejected] Esta solicitud fue denegada.
    [referred] Esta solicitud se remitió a una persona para que decida.
    [reversed] Esta solicitud fue aceptada y, más tarde, anulada.
   *[noted] Este hecho quedó anotado. No es una decisión.
}
reversed-by = La anulación tiene la referencia { $id }.
doubt-reversal = Una anulación que no se le muestra completa podría afectar a esto.
doubt-erasure = Según esta entrada, se había suprimido un dato. Ninguna supresión de las que se le muestran lo prueba.
doubt-change = La entrada hace además un cambio que no se le muestra. No se ha comprobado si afecta a esta ficha.
cannot-be-undone = La decisión no se puede anular.
waived = En la revisión se dispensó la condición «{ $name }», cuyo resultado era: { $reason }
rules-missing = Las reglas aplicadas no están entre las entradas disponibles.
automated = Esto se decidió automáticamente mediante reglas, sin intervención humana.
automated-referred = Las reglas lo comprobaron automáticamente y dejaron la decisión a una persona.
automated-after-review = Una persona revisó la solicitud original. Después se aplicaron de nuevo las reglas.
review-open = Una persona debe revisarla a más tardar el { $date }.
review-settled = { $status ->
    [confirmed] Una persona la revisó el { $date } y resolvió a favor de la solicitud.
   *[rejected] Una persona la revisó el { $date } y resolvió en contra de la solicitud.
}
review-decision = { $status ->
    [confirmed] Después se decidió de nuevo la solicitud y fue aceptada.
    [reversed] Después la solicitud fue aceptada y, más tarde, anulada.
   *[other] Después se decidió de nuevo la solicitud y no fue aceptada.
}
controller = Responsable de esta decisión: { $name }.
controller-contact = Responsable de esta decisión: { $name } ({ $contact }).

## What was used

inputs = datos aportados
inputs-not-shared = el sistema que tomó esta decisión no los compartió con su rol
inputs-need-shown-to = Quien registra una decisión indica en el campo «shownTo» los roles que pueden verlos.
value-changed = { $label }: era { $from } y sería { $to }.
was = antes: { $a }
computed-from = calculado por un modelo externo a partir de: { $inputs }
protected = se conserva para auditorías; ninguna condición puede usarlo
lacks-withheld = Datos reservados que no se le muestran: { $labels }.
lacks-erased = Datos suprimidos desde entonces: { $labels }.
lacks-rules = { $n ->
    [one] Una regla es confidencial; un auditor puede verla.
   *[other] { $count } reglas son confidenciales; un auditor puede verlas.
}
lacks-formulas = La fórmula es confidencial; un auditor puede verla: { $labels }.
lacks-inputs = Se toma tal como consta, porque no se le muestra la fórmula o alguno de sus datos: { $labels }.
lacks-ranking = El orden de los motivos de la puntuación se toma tal como consta.
value-as-stated = tal como consta
not-computed = no se pudo calcular
score-base = { $points } de partida
score-factor = { $name }: { $points } de { $best }
applied-none = No se aplicó ninguna fila de la tabla «{ $table }».
applied-row = Se aplicó la fila { $rows } de la tabla «{ $table }».
applied-cells = Se aplicó la fila { $rows } de la tabla «{ $table }» ({ $cells }).
applied-rows = Se aplicaron las filas { $rows } de la tabla «{ $table }».
lacks-total = No se le muestra una cifra calculada a partir de otras fichas.

## Checks and stages

sentence = { $a }.
afterwards = Con este cambio, { $a }.
secret-passed = Se cumple la condición «{ $name }». Su regla es confidencial.
secret-failed = No se cumple la condición «{ $name }». Su regla es confidencial.
check-met = Se cumple la condición «{ $name }».
check-not-met = No se cumple la condición «{ $name }».
check-undecided = No se pudo evaluar la condición «{ $name }»: { $cause }.
factor-lost = El factor «{ $name }» bajó la puntuación.
check-unevaluated = No se pudo evaluar la condición «{ $name }», por lo que cuenta como no cumplida: { $cause }.
cause-null = falta un valor necesario
cause-overflow = un resultado es demasiado grande
cause-zero = hay una división entre cero
cause-row = no existe una ficha necesaria
cause-type = un valor es de un tipo incorrecto
cause-no-match = un valor no cae en ningún tramo del baremo
cause-overlap = se aplican varias filas de una tabla, y solo puede aplicarse una
cause-erased = no se puede mostrar la causa, porque se suprimió un dato
cause-hidden = la causa es un dato reservado
stage-role = La función «{ $a }» no puede hacer esta solicitud.
stage-row-access = Una ficha citada en la solicitud no existe o no es accesible para la persona solicitante.
stage-parent = Depende de una decisión anterior que no está en vigor.
stage-review = No habría nada que revisar, por ejemplo porque la solicitud original ya está en vigor.
stage-grant = Ninguna ficha de «{ $a }» cubre esta solicitud.
stage-grant-error = No se pudo evaluar la búsqueda de la ficha de «{ $a }» que cubre esta solicitud.
stage-effect = No se pudo calcular el cambio: { $a }.
stage-unique-id = La referencia de la nueva ficha de «{ $a }» ya se ha usado.
stage-references = Quedaría una referencia a una ficha que no existe.
transition-passed = «{ $label }» de «{ $owner }» no sufre ningún cambio prohibido.
transition-failed = «{ $label }» de «{ $owner }» no puede pasar de { $from } a { $to }.
transition-hidden = «{ $label }» de «{ $owner }» no puede cambiar de este modo.

## Recourse

change-up-to = hasta { $value } como { $label }
change-at-least = al menos { $value } como { $label }
change-number = { $value } como { $label }
change-other = { $value } como { $label }
recourse-passed = Con { $changes }, la solicitud se habría aceptado.
recourse-referred = Con { $changes }, habría decidido una persona.
recourse-partial = Con { $changes } se habrían cumplido más condiciones, pero no todas.
recourse-unsure = Con { $changes }, quizá se habría aceptado la solicitud.
recourse-scoring = Con { $changes } haría falta una nueva puntuación, porque un modelo externo calcula: { $scores }.
recourse-unresolved = Seguiría sin cumplirse: { $checks }.
recourse-not-rerun = No se ha vuelto a comprobar, porque no se le muestra todo lo necesario: { $checks }.
recourse-by-server = Así lo afirma el servidor: se calculó con reglas confidenciales, por lo que no se ha comprobado.
recourse-none = No se encontró otro valor que hubiera servido (se buscó para: { $labels }).
recourse-hidden = Con lo que se le muestra no se puede saber si habría servido otro valor ({ $labels }).

## Decisions of other systems

source-recorded = Esto se registró tal como lo comunicó otro sistema. Aquí no se aplicó ninguna regla.
source-silent = La fuente no dio ningún motivo.
source-code = La fuente dio como motivo el código «{ $name }».
source-lacking = Motivos de la fuente: { $text }.
source-factor = Factor { $rank }: { $text }
source-ranked = Los factores se ordenan según cuánto acercó cada uno la puntuación del modelo a este resultado.
source-score = puntuación del modelo
source-weight = peso de { $name }
source-model = La fuente indica el modelo { $name }.
source-rules = La fuente indica la versión de las reglas { $name }.
source-automated = { $how ->
    [solely] Según la fuente, no intervino ninguna persona.
    [assisted] Según la fuente, decidió una persona con ayuda de un sistema.
    [human] Según la fuente, decidió una persona.
    [erased] Se suprimió lo que la fuente dijo sobre cómo decidió.
   *[other] La fuente no dice si intervino una persona.
}

## Reversals, appeals, reviews and erasures

decision-named = la decisión { $id }
decision-unnamed = una decisión que no se le muestra
reversal-confirmed = { $target } fue anulada.
reversal-rejected = Se denegó una solicitud de anular { $target }.
reversal-blocked = Afectaría también a { $blocker }, que no se puede anular.
reversal-not-standing = Esa decisión no está en vigor: nunca se aceptó o ya está anulada.
reversal-instead = Su revisión dio lugar a una nueva decisión, { $id }, que está en vigor. Anule esa en su lugar.
reversal-erased = Habría que tomar de nuevo una decisión posterior con un dato ya suprimido.
reversal-role = La función de la persona solicitante no puede anular decisiones.
reversal-invariant = La anulación señala como incumplida la regla «{ $name }».
fell-parent = La decisión { $id } quedó anulada con ella, porque dependía de una decisión anulada.
fell-row = La decisión { $id } quedó anulada con ella, porque una ficha que necesitaba dejó de estar disponible.
fell-check = La decisión { $id } quedó anulada con ella, porque dejó de cumplir la condición «{ $name }».
reason-given = Motivo indicado: { $text }
statement-given = Alegación: { $text }
appeal-made = Se pidió que una persona revisara { $target }.
review-made = { $status ->
    [confirmed] Una persona revisó { $target } y resolvió a favor de la solicitud.
    [rejected] Una persona revisó { $target } y resolvió en contra de la solicitud.
   *[other] Una persona revisó { $target }.
}
erasure = { $n ->
    [0] Se suprimieron datos personales.
    [one] Se suprimió un dato personal.
   *[other] Se suprimieron { $count } datos personales.
}

## The steps that no author names

step-parent = decisión anterior
step-row-access = acceso a la ficha
step-grant = autorización previa
step-role = función
