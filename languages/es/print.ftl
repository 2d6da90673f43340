## Titles

lineage = Relación de decisiones
gdpr-22 = Información sobre decisiones automatizadas
adverse-action = Motivos de la denegación
controls = Informe de controles
page = Página { $page } de { $pages }
missing-glyph = Un carácter que falta en la tipografía se indica con su número Unicode, entre corchetes.

## Where it came from

about = Acerca de este documento
domain = Ámbito
filter = Filtro
profile = Perfil
filter-none = ninguno: todo lo que ve quien lo solicita
zone = Zona horaria
zone-value = Las horas están en UTC. Las reglas cuentan los días en { $zone }.
rows = Filas
rows-more = incompleto: hay más con after={ $after }
checkpoint = Punto de control
checkpoint-value = { $n ->
    [one] { $origin }, 1 entrada, raíz { $root }
   *[other] { $origin }, { $count } entradas, raíz { $root }
}
reader = Elaborado para
operator = el operador, que lo ve todo
reader-role = { $role }
reader-value = { $user }, como { $role }
print-unchecked = Este documento lo generó el servidor del operador y, por sí solo, no prueba nada. Para comprobar las entradas, abra su página en un navegador, o descargue el archivo de prueba y ejecute lineage verify.
empty = Ninguna decisión coincide.
nothing = Nada.
unstated = no consta

## Decisions

by = por { $who }
place = { $id }, entrada { $entry } del registro
print-record = Huella { $digest }
print-state = Estado actual
print-no-row = La ficha no existe.
print-computed = Valores calculados
tables = Tablas aplicadas
print-used = Datos utilizados
print-changed = Cambios
print-withheld = Lo que no se muestra
logic-failed = La lógica: lo que no se cumplió
logic-passed = La lógica: lo que se cumplió
recourse = Qué habría cambiado el resultado
consequences = Consecuencias
no-change = No se cambió nada.
no-change-stated = La fuente no comunicó ningún cambio.
contest = Cómo impugnar una decisión
contest-by-form = Puede pedir que una persona revise una decisión y exponer su punto de vista. Use el formulario de la página de la decisión o escriba a quien responde de ella. También puede reclamar ante una autoridad de protección de datos.
contest-in-writing = Si no está de acuerdo o quiere añadir algo, escriba a quien responde de la decisión. También puede reclamar ante una autoridad de protección de datos.
gdpr-22-limits = Esto abarca las decisiones de este registro. No indica los fines, los destinatarios ni los plazos de conservación de sus datos, que puede solicitar por separado.
principal-reasons = Motivos principales
other-reasons = Otras condiciones no cumplidas
creditor = Quién decidió
name = Responsable
contact = Contacto
address = Dirección
no-controller = Las reglas no indican quién es responsable de estas decisiones.
adverse-action-limits = Los motivos figuran en el orden en que los comprobaron las reglas. Este documento solo recoge la decisión y sus motivos. Una notificación conforme a la Regulation B de EE. UU. requiere además la declaración de la Equal Credit Opportunity Act, el nombre y la dirección del organismo federal y, en su caso, la información sobre el informe de crédito.

## What-ifs

print-what-if = Qué habría pasado
what-if-replay = Sin { $without }, tomando de nuevo cada decisión posterior.
what-if-refold = Sin { $without }, manteniendo los demás cambios tal como se registraron.
what-if-masked = Un cambio posterior sobrescribió parte de la diferencia.
state-otherwise = El estado que habría resultado
flipped = Decisiones con otro resultado
undecided = Sin decidir de nuevo por completo, por faltar un valor

## Controls

outcomes = Resultados
overrides = Intervenciones: revisiones y anulaciones
rule-changes = Cambios en las reglas
sample = Muestra
approvals = Quién solicitó y quién decidió
id = Ref.
print-entry = Entrada
print-time = Fecha
who = Quién
what = Qué
digest = Huella
request = Solicitud
print-outcome = Resultado
print-proposer = Solicitada por
approver = Decidida por
approver-rules = Las reglas
approver-grant = Las reglas, con la autorización previa { $id }
approver-review = Las reglas, tras la revisión de { $id }
approver-source = Otro sistema
approver-none = Sin segunda persona
approver-then = { $first }; revisada por { $who }
rules-first = La primera versión de { $domain }.
rules-changed = Cambió: { $names }.
rules-same = Sin cambios fuera de las reglas confidenciales.
rules-reason = Motivo: { $reason }
sample-how = { $count } de { $of }, extraídas según las huellas de las entradas. Una consulta con sample=25 y el mismo filtro las extrae de nuevo, salvo que esta lista esté incompleta; añada seed para una extracción propia.
controls-limits = Quién solicitó una decisión, y cuándo, es lo que afirma el operador.

## What a screen reader says for the logo

logo = Logotipo
logo-of = Logotipo de { $name }
