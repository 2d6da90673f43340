## Asking

ask = Pedir que lo revise una persona
give-view = Exponer su punto de vista
statement = ¿Por qué debería revisarse?
send = Enviar para revisión
length = Escriba unas palabras, con un máximo de { $count } caracteres.
not-sent = No se pudo conectar con el servidor. Su texto sigue aquí: compruebe su conexión y envíelo de nuevo.
expired-unsent = Este enlace ha caducado, así que no se envió nada. Copie su texto y pida un enlace nuevo a quien se lo envió.
refused = No se ha admitido: { $why }.

## Where it stands

review = Revisión
due = Respuesta a más tardar el { $date }
overdue = Fuera de plazo desde el { $date }
settled = Resuelta
appeal = Recurso
referred = Las reglas lo remitieron a una persona.
receipt = Su comprobante: el recurso es la entrada { $count } del registro.
original = La decisión original
open-it = Abrir

## Settling

waives = Al aceptar se dispensa
cannot-waive = No se puede dispensar y se comprueba de nuevo
outcome-only = Para esta decisión no se aplican de nuevo las reglas. La revisión solo registra su conclusión.
own-proposal = Esta solicitud es suya, así que debe resolverla otra persona.
would-pass = Según el servidor, si acepta ahora, la solicitud saldrá adelante.
would-fail = Según el servidor, aunque acepte ahora, la solicitud se denegará. { $why }
no-forecast = No se sabe qué ocurriría al aceptar: { $why }.
reason = Su motivo
reason-hint = Lo leerá la persona afectada. Una revisión no se puede cambiar después.
confirm = Aceptar la solicitud
reject = Denegar la solicitud
back = Volver a las revisiones pendientes

## The queue

reviews = Revisiones
loading = Cargando…
sign-in = Inicie sesión con el token de un revisor para ver lo pendiente.
not-a-reviewer = Su función no revisa decisiones.
read-only = Su función puede leer esta lista, pero no resolverla.
continue-as = Continuar como { $role }
none-waiting = No hay nada pendiente. Los recursos y las solicitudes remitidas aparecen aquí, primero los más urgentes.
look = Revisar
later = Los que vencen más tarde
list-of = { $whose ->
    [me] Sus casos
    [nobody] Sin asignar
   *[others] Casos de otras personas
}
list-empty = Esta lista está vacía.
