## Small things in a history

only-recorded = solo registrada
hash-copy = Copiar { $a }
hash-copied = { $a }… copiada
cascade-fails = no cumple «{ $a }»
descendants-searched = { $n ->
    [one] Solo se buscó en la decisión siguiente.
   *[other] Solo se buscó en las { $count } decisiones siguientes.
}
descendants-lacking = No se muestra lo que se derivó de ella. Detalle técnico: { $a }.
noted-with-it = Lo que la fuente anotó con ella

## What if not?

if-link = ¿Y sin ella? Omitir { $a }
if-question = ¿Qué habría pasado sin { $a }?
if-method = Método
if-replay = Decidir de nuevo las posteriores
if-refold = Mantener sus cambios registrados
if-leave-out = Omitir
if-folding = Calculando…
if-in-part = Con lo que se le muestra, esto solo se puede calcular en parte.
if-seen-same = Lo que ve de esta ficha sería igual.
if-same = Esta ficha sería igual.
if-differs = Esta ficha sería distinta.
if-none-decided = No se decidió nada de nuevo, así que no cambia ningún resultado.
if-none-seen = No cambiaría ningún resultado de los que puede ver.
if-none-known = No cambiaría ningún resultado de los que se pudieron decidir de nuevo.
if-flips = { $n ->
    [one] Cambiaría 1 resultado.
   *[other] Cambiarían { $count } resultados.
}
if-masked = Una entrada posterior sobrescribió un valor omitido y oculta la diferencia. Decida de nuevo las posteriores para verla.
if-fallen = Lo que decaería, cada cosa bajo su causa
if-actual = Lo que pasó
if-other = Lo que habría pasado
if-flipped = Resultados que cambian
if-field-differs = distinto
if-was = fue
if-would-be = sería
if-passes = Ya no incumpliría «{ $a }».
if-lifted = «{ $a }» ya no la denegaría.
if-first-listed = Se muestran los primeros { $a } de { $b }.
if-undecided = { $n ->
    [one] 1 decisión no se pudo tomar de nuevo por completo con lo que se le muestra. Estas condiciones quedan tal como constan:
   *[other] { $count } decisiones no se pudieron tomar de nuevo por completo con lo que se le muestra. Estas condiciones quedan tal como constan:
}
work-again = Ejecutar de nuevo
work-cancel = Cancelar
work-cancelled = Cancelado.
work-starting = Iniciando…
work-progress = Progreso
work-checked = Decidiendo de nuevo. Entradas comprobadas: { $a } de { $b }…
work-fetched = { $n ->
    [one] Decidiendo de nuevo. 1 entrada obtenida y comprobada…
   *[other] Decidiendo de nuevo. { $count } entradas obtenidas y comprobadas…
}
work-fault = Una entrada de la que esto depende no supera la comprobación. Detalle técnico: { $a }.
work-not-found = Una decisión citada aquí no existe o no está destinada a usted.
work-unanswered = No hay respuesta. Detalle técnico: { $a }.
