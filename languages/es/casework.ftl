## En el caso

case-message = { $writer ->
    [you] Usted escribió un mensaje.
    [reviewer] La persona que revisa escribió un mensaje.
   *[party] Se envió un mensaje a quienes revisan.
}
case-attached = Adjunto: { $name } ({ $size } kB).
case-lodged = { $for ->
    [you] Se presentó un recurso en su nombre.
   *[other] Se presentó un recurso en nombre de otra persona.
}
case-corrected = La persona que revisa corrigió datos en los que se basó la decisión.
case-corrected-value = { $how ->
    [supplied] { $label }: { $new }. Este dato faltaba.
    [removed] { $label }: se ha quitado. Antes: { $old }.
    [hidden] { $label }: { $new }.
   *[changed] { $label }: { $new }, en lugar de { $old }.
}
case-proposed = { $fate ->
    [replaced] La persona que revisa propuso una corrección. Fue sustituida por otra posterior y nunca se aplicó.
    [declined] La persona que revisa propuso una corrección. No fue aceptada y nunca se aplicó.
   *[waiting] La persona que revisa propuso una corrección. Solo se aplicará si la confirma una segunda persona.
}
case-proposed-value = { $how ->
    [supplied] { $label }: se propuso { $new } para el dato que faltaba.
    [removed] { $label }: se propuso quitar { $old }.
    [hidden] { $label }, según la propuesta: { $new }.
   *[changed] { $label }: se propuso { $new }, en lugar de { $old }.
}
casework = { $kind ->
    [message] Se escribió un mensaje sobre { $target }.
   *[correction] La persona que revisa propuso corregir los datos de { $target }.
}

## Escribir

message-label = Escribir a quien revisa
message-hint = Solo pueden leerlo usted y quienes revisan o auditan. La respuesta aparecerá en esta página.
message-send = Enviar el mensaje
message-files = Adjunte archivos, si lo desea
message-files-limit = Hasta 3 archivos, de 2 MB cada uno y 4 MB en total.
message-files-refused = { $name } no se adjuntó: está vacío o supera el límite.
message-file-lost = { $name } ya no está adjunto, porque la página se volvió a cargar. Elíjalo de nuevo para enviarlo.
message-file-remove = Quitar { $name }
message-too-late = Ya no se puede enviar nada más en este caso. Copie su texto y vuelva a cargar la página para ver cómo está.
file-save = Guardar { $name }
file-altered = Este no es el archivo que se registró, así que no se ha guardado.
