## How it stands now

now-word = { $state ->
    [underReview] En revisión
    [overturned] Aceptada tras la revisión
    [foundFor] Estimada tras la revisión
   *[other] Denegada tras la revisión
}
now-under-review = { $status ->
    [referred] Esta solicitud se ha remitido a una persona para que decida. La respuesta debe llegar a más tardar el { $date }.
    [rejected] Esta solicitud fue denegada y una persona la está revisando. La respuesta debe llegar a más tardar el { $date }.
    [confirmed] Esta solicitud está aceptada y una persona la está revisando. La respuesta debe llegar a más tardar el { $date }.
    [reversed] Esta decisión fue anulada y una persona la está revisando. La respuesta debe llegar a más tardar el { $date }.
   *[other] Una persona lo está revisando. La respuesta debe llegar a más tardar el { $date }.
}
now-upheld = { $status ->
    [rejected] Una persona revisó esta solicitud, y sigue denegada.
   *[other] Una persona revisó esta solicitud y la denegó.
}
now-overturned = Una persona revisó esta solicitud, y ahora está aceptada.
now-refused-again = Una persona revisó esta solicitud e hizo que se decidiera de nuevo. Fue denegada.
now-found-for = Una persona lo revisó y resolvió a favor de la solicitud.
now-found-for-unseen = Una persona lo revisó y resolvió a favor de la solicitud. No se le muestra la decisión posterior.
now-reviewed = Una persona lo ha revisado.
now-reversed-after-review = Esta solicitud fue aceptada tras una revisión y después anulada. Ya no está en vigor.
now-at-first = { $status ->
    [rejected] Al principio fue denegada.
    [referred] Al principio se remitió a una persona.
    [confirmed] Al principio fue aceptada.
   *[other] Al principio solo se anotó.
}
now-step = { $step ->
    [appeal] Recurso presentado
    [confirm] Favorable
    [reject] Desfavorable
    [again] Decidida de nuevo
   *[other] Revisada
}
now-step-again = Una persona revisó la decisión { $id } e hizo que se decidiera de nuevo.
review-settled-again = Una persona la revisó el { $date } e hizo que se decidiera de nuevo.

## The case, in order

case = Lo ocurrido, por orden
case-decided = { $status ->
    [confirmed] La solicitud fue aceptada.
    [rejected] La solicitud fue denegada.
    [referred] La solicitud se remitió a una persona.
   *[other] El hecho quedó anotado.
}
case-appealed-own = Usted presentó un recurso.
case-appealed = Se presentó un recurso.
case-reviewed = { $found ->
    [confirm] Una persona la revisó y resolvió a favor de la solicitud.
    [reject] Una persona la revisó y resolvió en contra de la solicitud.
    [again] Una persona la revisó e hizo que se decidiera de nuevo.
   *[other] Una persona la revisó.
}
case-decided-again = { $status ->
    [confirmed] La solicitud se decidió de nuevo y fue aceptada.
   *[other] La solicitud se decidió de nuevo y fue denegada.
}
case-reversed = La decisión fue anulada.
case-words-lacking = { $gap ->
    [erased] Lo escrito ha sido suprimido.
   *[other] Lo escrito no se le muestra.
}
case-receipt = Su comprobante
case-see-decision = Ver esa decisión
case-see-first = Ver la primera decisión y su revisión
changed-and-undone = Lo que se cambió y después se anuló

## The customer’s page

appeal-hint = La respuesta aparecerá en esta página. Solo usted, los revisores y los auditores pueden leer lo que escriba.
appeal-link-dead = Este enlace ya no funciona, así que no se envió nada. Copie su texto y pida un enlace nuevo a quien se lo envió.
appeal-too-late = Ya no se puede recurrir aquí, así que no se envió nada. Copie su texto y recargue la página para ver la situación actual.
appeal-not-taken = No se pudo enviar. Su texto sigue aquí: inténtelo más tarde o envíelo a quien responde de la decisión.
appeal-cancel = Cancelar
unsent = La situación ha cambiado, así que este texto no se envió. Todavía puede copiarlo.
unsent-kept = Este texto no se envió. Se conserva en esta pestaña y puede copiarlo.
unsent-discard = Descartar el texto
back-to-history = Volver al historial
load-older = Cargar y comprobar entradas anteriores
questions-to = ¿Tiene preguntas? Diríjase a
checked-quietly = Esta página se basa en un registro firmado, que su navegador ha comprobado.
nothing-newer = Nada más reciente a fecha de { $a }.
checked-not-newer = No comprobó si ha ocurrido algo desde entonces.

## Links

link-works-until = Este enlace funciona hasta el { $date }.
link-ends-before-answer = Este enlace funciona hasta el { $date }, y la respuesta puede llegar más tarde. En ese caso, pida uno nuevo a quien se lo envió.
link-cut-short = Este enlace está incompleto.
link-cut-short-next = Puede que se haya perdido una parte al copiarlo. Ábralo directamente desde el mensaje que recibió o pida uno nuevo a quien se lo envió.
link-dead = Este enlace ya no funciona.
link-dead-next = Pida uno nuevo a quien se lo envió.
link-needed = Esta página solo se abre desde su enlace personal.
link-needed-next = Abra el enlace completo desde el mensaje que recibió o pida uno nuevo a quien se lo envió.
link-for-staff = Acceso para el personal
token-unknown = No se aceptó este token.
token-unknown-next = Puede estar mal escrito o haber sido revocado. Introdúzcalo de nuevo.

## All that a link reaches

own-decisions = Sus decisiones
own-none = Todavía no hay decisiones sobre usted.
own-older = Decisiones anteriores
state-now = Estado actual
