## What each claim's result means. The checker's own finding is in English, and more exact.

claim-holds = { $a ->
    [Intact] El contenido de cada entrada coincide con su huella.
    [Logged] Está probado que cada entrada figura en el registro firmado.
    [NoGaps] No falta ninguna entrada entre las que se muestran.
    [Complete] Ha recibido todas las partes que corresponden a su función. Qué función y qué reglas se aplican es lo que afirma el servidor.
    [NotRewritten] El registro continúa el que se vio antes.
    [Replayed] Las reglas registradas dan el mismo resultado al recalcularlas. Los valores que leyeron, lo reservado o suprimido, las anulaciones, las decisiones de otros sistemas y qué reglas regían se toman tal como constan.
    [NothingNewer] Según el índice firmado del registro, nada siguió a estas entradas.
    [Witnessed] Hay testigos que han refrendado el registro.
   *[ConfirmedOutside] Lo confirma una comprobación ajena al registro.
}
claim-not-checked = { $a ->
    [Intact] No se pudo comprobar si las entradas se alteraron.
    [Logged] No se pudo comprobar si las entradas figuran en el registro firmado.
    [NoGaps] No se comprobó si falta alguna entrada entre las que se muestran.
    [Complete] No se comprobó si ha recibido todas las partes que le corresponden.
    [NotRewritten] El registro no se comparó con un estado anterior.
    [Replayed] El resultado no se confirmó recalculando las reglas.
    [NothingNewer] No se comprobó si algo siguió a estas entradas.
    [Witnessed] No se confirmó ningún refrendo de testigos.
   *[ConfirmedOutside] Una entrada puede estar sin alterar y aun así ser errónea. No se comprobó nada fuera del registro.
}
claim-fails = { $a ->
    [Intact] El contenido de una entrada no coincide con su huella.
    [Logged] Falla la prueba de que una entrada figura en el registro firmado.
    [NoGaps] Falta una entrada o está fuera de lugar.
    [Complete] No se envió algo que le corresponde.
    [NotRewritten] El registro no continúa el que se vio antes.
    [Replayed] Al recalcularlas, las reglas no dan lo que se registró.
    [NothingNewer] Lo enviado no coincide con el índice del registro, así que puede haberse omitido algo más reciente.
    [Witnessed] Las firmas de los testigos no respaldan este registro.
   *[ConfirmedOutside] Lo contradice una comprobación ajena al registro.
}
claim-key = { $a ->
    [given] La clave es la que usted facilitó.
   *[other] La clave procede de la misma fuente que las entradas.
}
claim-as-of = A fecha de { $a }.
claim-at-entry = Entrada { $entry }: { $reason }

## Other things that can go wrong

server-busy = El servidor no puede responder ahora. Inténtelo de nuevo en un momento. Detalle técnico: { $a }.
not-allowed = Su acceso no incluye esto. Consulte a quien se lo dio. Detalle técnico: { $a }.
hint-origin = Si { $server } es la dirección correcta y funciona, puede que no admita este sitio. Su operador puede añadir --allow-origin { $site }
hint-other-server = { $a } no respondió como un servidor de Lineage.
hint-server-says = El servidor indica: { $a }.
other-log = Este navegador recuerda otro registro en esta dirección. Si sabe que se sustituyó a propósito, como en una demostración nueva, puede olvidar el anterior. Así se pierde su prueba del cambio.
other-log-forget = Olvidar el registro anterior
receipt-unchecked = Esta página no comprueba el comprobante del enlace. Lo hace la página de su ficha o de su decisión.
no-such-page = Esta página no existe
no-such-page-next = Compruebe la dirección.
go-to-start = Ir al inicio

## Before the checker has started. Scripts show these, so they hold no variable.

checker-loading = Cargando el comprobador…
checker-failed = El comprobador no se inició, así que no se comprobó nada. Vuelva a cargar la página.
