witnessed-by = Attesté par { $name } le { $time }.
witnesses-of-operator = L’identité des témoins repose sur la parole de l’opérateur.
not-yet-witnessed = Pas encore attesté par des tiers.
log-restored = { $n ->
    [one] Ces entrées ont été restaurées depuis une sauvegarde le { $a }. { $count } a été perdue.
   *[other] Ces entrées ont été restaurées depuis une sauvegarde le { $a }. { $count } ont été perdues.
}
key-unconfirmed = La clé a changé, et ce changement n’est pas confirmé.
key-retired = Signé avec une clé retirée depuis.
key-former-origin = Le journal a changé de nom depuis. Ces enregistrements ont pu être perdus lors d’une restauration.
link-restored = Un lien créé après cette sauvegarde ne s’ouvre plus, et ce qu’il montrait a pu être perdu. Conservez votre lien et interrogez l’expéditeur.
