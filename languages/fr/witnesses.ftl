witnessed-by = Attesté par { $name } le { $time }.
witnesses-of-operator = L’identité des témoins repose sur la parole de l’opérateur.
not-yet-witnessed = Pas encore attesté par des tiers.
log-restored = { $n ->
    [one] Ces entrées ont été restaurées depuis une sauvegarde le { $a }. { $count } a été perdue.
   *[other] Ces entrées ont été restaurées depuis une sauvegarde le { $a }. { $count } ont été perdues.
}
key-unconfirmed = La clé a changé, et ce changement n’est pas confirmé.
key-retired = Signé avec une clé retirée depuis.
