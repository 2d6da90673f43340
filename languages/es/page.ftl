## The verdict

checking = Obteniendo las entradas y comprobándolas en este navegador…
verified = El registro es auténtico.
each-verified = Cada entrada es auténtica.
unchecked = Sin comprobar.
checked = { $n ->
    [one] 1 entrada comprobada en este navegador, hasta la entrada { $a }.
   *[other] { $count } entradas comprobadas en este navegador, hasta la entrada { $a }.
}
replayed = Reglas recalculadas.
replayed-shown = Reglas recalculadas con lo que se le muestra.
replayed-partly = Reglas recalculadas, salvo en lo que decidió otro sistema.
recorded = Decidido por otro sistema; aquí solo se registró.
newer-unchecked = No se ha comprobado si hay entradas más recientes.
key-given = Clave facilitada de antemano.
key-first-seen = Clave vista aquí por primera vez.
list-is-said = Qué entradas forman una lista es lo que afirma el servidor.
verdict-limits = Quién solicitó una decisión, y cuándo, es lo que afirma el operador. Esta página es código del operador, salvo que haya obtenido la aplicación y la clave en otro lugar.
claim = { $a ->
    [Intact] Sin alterar
    [Logged] Registrado
    [NoGaps] Sin huecos
    [Complete] Completo
    [NotRewritten] Sin reescribir
    [Replayed] Recalculado
    [NothingNewer] Nada más reciente
    [Witnessed] Atestiguado
   *[ConfirmedOutside] Confirmado externamente
}
holds = Se cumple
fails = No se cumple
not-checked = Sin comprobar

## When there is nothing to show

failed = Este registro no supera la comprobación.
failed-next = Nada de él se muestra como cierto. Guarde esta dirección y avise al operador. Detalle técnico: { $a }.
offline = No se pudo conectar con el servidor. Compruebe su conexión e inténtelo de nuevo.
expired = Este enlace ha caducado.
expired-next = Pida uno nuevo a quien se lo envió.
needs-token = Hace falta un acceso válido. Abra el enlace que le enviaron o inicie sesión.
not-found = No hay nada que mostrar.
not-found-next = Esto no existe o no está destinado a usted. Compruebe la dirección.
other-trouble = No se pudo mostrar. Si vuelve a ocurrir, avise a quien se lo envió. Detalle técnico: { $a }.
try-again = Intentar de nuevo
skip = Saltar al contenido
sign-out = Cerrar sesión

## A row

state = Estado en la entrada { $a }
history = Historial, primero lo más reciente
no-fields = No hay campos que mostrar.
no-row = Esta ficha no existe: se eliminó o nunca se creó.

## A decision

decision = Decisión { $a }
what-if = ¿Y sin ella?
onward = Por qué, y qué se puede hacer
computed = Qué se calculó
used = Qué se utilizó
changed = Qué cambió
withheld = Qué datos son reservados
answers = Quién es responsable
details = Condiciones, cambios y prueba
asked = Qué se solicitó
parameters = Datos aportados
checks = Condiciones
source = Según la fuente
changes = Cambios
proof = Prueba
removed = se eliminó
proposer = Solicitada por
caller = Enviada por
parent = Sigue a
concerns = Se refiere a
blocker = Impedida por
reversal = Anulada por
irreversible = Irreversible
cost = Coste
logged = Registrada
entry = Entrada { $a }
record = Huella
rules = Reglas
walk = Abrir en el banco de trabajo
no-grant = Ninguna autorización previa la cubría.
under-grant = Con la autorización previa
check-waived = Dispensada
check-passed = Cumplida
check-error = Error
check-failed = No cumplida
rule-withheld = Su regla es confidencial.
rule-error = Error técnico: { $a }.
as-stated = Usa un valor que no se le muestra, así que su resultado se toma tal como consta.
contributors = Qué se contó
limit-counted = Hasta ahora: { $a }
limit-asked = Esta solicitud: { $a }
limit-cap = Límite: { $a }
cascade = Qué quedó anulado con ella
cascade-invariant = Anulada por la regla «{ $a }»
cascade-inferred = Lo que se derivó de ella. Deducido de las referencias: la fuente no registró los efectos en cadena.

## Copies to keep

copy = Guardar una copia
copy-pdf = Descargar PDF
copy-html = Página web (HTML)
copy-csv = Hoja de cálculo (CSV)
copy-reasons = Motivos de la denegación
copy-logic = Cómo se decidió cada una
copy-controls = Informe de controles
copy-evidence = Archivo de prueba
copy-note = Estas copias las genera el servidor; este navegador no las comprueba. Cualquiera puede comprobar el archivo de prueba en la página «Audit».
copy-making = Generando…
copy-saved = Enviado a sus descargas como { $a }.
copy-unsaved = Este navegador no pudo guardarlo.
copy-failed = No se pudo obtener: { $a }.
