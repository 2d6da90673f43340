witnessed-by = Atestiguado por { $name } el { $time }.
witnesses-of-operator = Quiénes son los testigos es lo que afirma el operador.
not-yet-witnessed = Aún no atestiguado por terceros.
log-restored = { $n ->
    [one] Estas entradas se restauraron de una copia de seguridad el { $a }. Se perdió 1.
   *[other] Estas entradas se restauraron de una copia de seguridad el { $a }. Se perdieron { $count }.
}
key-unconfirmed = La clave ha cambiado, y ese cambio no está confirmado.
key-retired = Firmado con una clave que ya se ha retirado.
key-former-origin = El registro tiene ahora otro nombre. Estos datos pueden haberse perdido al restaurar una copia de seguridad.
link-restored = Un enlace creado después de esa copia ya no se abre, y lo que mostraba puede haberse perdido. Conserve su enlace y pregunte a quien se lo envió.
