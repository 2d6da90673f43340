## Small things in a history

only-recorded = seulement consignée
hash-copy = Copier { $a }
hash-copied = { $a }… copiée
cascade-fails = ne remplit pas « { $a } »
descendants-searched = { $n ->
    [one] Seule la décision suivante a été parcourue.
   *[other] Seules les { $count } décisions suivantes ont été parcourues.
}
descendants-lacking = Ce qui en a découlé n’est pas montré. Détail technique : { $a }.
noted-with-it = Ce que la source a noté avec elle

## What if not?

if-link = Et sans elle ? Omettre { $a }
if-question = Que se serait-il passé sans { $a } ?
if-method = Méthode
if-replay = Reprendre les décisions suivantes
if-refold = Garder leurs modifications consignées
if-leave-out = Omettre
if-folding = Calcul en cours…
if-in-part = Ce qui vous est montré ne permet de le calculer qu’en partie.
if-seen-same = Ce que vous voyez de cette fiche serait identique.
if-same = Cette fiche serait identique.
if-differs = Cette fiche serait différente.
if-none-decided = Aucune décision n’a été reprise, donc aucun résultat ne change.
if-none-seen = Aucun résultat que vous pouvez voir ne changerait.
if-none-known = Aucun résultat qui a pu être repris ne changerait.
if-flips = { $n ->
    [one] { $count } résultat changerait.
   *[other] { $count } résultats changeraient.
}
if-masked = Une entrée ultérieure a recouvert une valeur omise et masque la différence. Reprenez les décisions suivantes pour la voir.
if-fallen = Ce qui tomberait, chaque élément sous sa cause
if-actual = Ce qui s’est passé
if-other = Ce qui se serait passé
if-flipped = Résultats qui changent
if-field-differs = différent
if-was = était
if-would-be = serait
if-passes = La condition « { $a } » serait désormais remplie.
if-lifted = « { $a } » n’entraînerait plus de refus.
if-first-listed = Les { $a } premiers sur { $b } sont affichés.
if-undecided = { $n ->
    [one] { $count } décision n’a pas pu être reprise en entier avec ce qui vous est montré. Ces conditions restent telles qu’indiquées :
   *[other] { $count } décisions n’ont pas pu être reprises en entier avec ce qui vous est montré. Ces conditions restent telles qu’indiquées :
}
work-again = Relancer
work-cancel = Interrompre
work-cancelled = Interrompu.
work-starting = Démarrage…
work-progress = Progression
work-checked = Reprise des décisions. Entrées vérifiées : { $a } sur { $b }…
work-fetched = { $n ->
    [one] Reprise des décisions. { $count } entrée chargée et vérifiée…
   *[other] Reprise des décisions. { $count } entrées chargées et vérifiées…
}
work-fault = Une entrée dont ceci dépend ne passe pas la vérification. Détail technique : { $a }.
work-not-found = Une décision citée ici n’existe pas, ou ne vous est pas destinée.
work-unanswered = Il n’y a pas de réponse. Détail technique : { $a }.
