witnessed-by = Atestiguado por { $name } el { $time }.
witnesses-of-operator = Quiénes son los testigos es lo que afirma el operador.
not-yet-witnessed = Aún no atestiguado por terceros.
log-restored = { $n ->
    [one] Estas entradas se restauraron de una copia de seguridad el { $a }. Se perdió 1.
   *[other] Estas entradas se restauraron de una copia de seguridad el { $a }. Se perdieron { $count }.
}
key-unconfirmed = La clave ha cambiado, y ese cambio no está confirmado.
key-retired = Firmado con una clave que ya se ha retirado.
