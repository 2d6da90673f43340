## A person's copy

own-copy = Una copia de sus datos
own-copy-opening = Esto es lo que el registro contiene sobre el usuario { $user }, en la medida en que las reglas se lo muestran. Se omite lo que es de otras personas y lo que las reglas reservan; puede preguntar por ello a quien responde de las decisiones.
own-copy-empty = El registro no contiene nada que se muestre al usuario { $user }.
own-copy-unsearched = { $n ->
    [one] El registro tiene un ámbito más, que esta copia no abarca.
   *[other] El registro tiene { $count } ámbitos más, que esta copia no abarca.
}
own-copy-held = Lo que conserva { $name }
