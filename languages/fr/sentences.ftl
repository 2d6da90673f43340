## Outcomes

status = { $status ->
    [confirmed] Acceptée
    [rejected] Refusée
    [referred] Transmise
    [reversed] Annulée
   *[noted] Notée
}
kind = { $kind ->
    [Reversal] Annulation
    [Appeal] Recours
    [Review] Réexamen
    [Message] Message
    [Correction] Correction
    [Erasure] Effacement
    [Domain] Nouvelles règles
    [Confirmation] Vérification externe
   *[other] Entrée
}
outcome = { $status ->
    [confirmed] Cette demande a été acceptée.
    [rejected] Cette demande a été refusée.
    [referred] Cette demande a été transmise à une personne pour décision.
    [reversed] Cette demande a été acceptée, puis annulée.
   *[noted] Cet événement a été noté. Ce n’est pas une décision.
}
reversed-by = L’annulation porte la référence { $id }.
doubt-reversal = Une annulation qui ne vous est pas montrée en entier peut concerner ceci.
doubt-erasure = Selon cette entrée, une donnée avait été effacée. Aucun effacement qui vous est montré ne le prouve.
doubt-change = L’entrée apporte aussi une modification qui ne vous est pas montrée. Il n’a pas été vérifié si elle touche cette fiche.
cannot-be-undone = La décision ne peut pas être annulée.
waived = Lors du réexamen, la condition « { $name } » a été levée. Son constat : { $reason }
rules-missing = Les règles appliquées ne figurent pas parmi les entrées disponibles.
automated = Des règles en ont décidé automatiquement, sans intervention humaine.
automated-referred = Des règles ont fait un contrôle automatique et laissé la décision à une personne.
automated-after-review = Une personne a réexaminé la demande initiale. Les règles ont ensuite été appliquées de nouveau.
review-open = Une personne doit la réexaminer au plus tard le { $date }.
review-settled = { $status ->
    [confirmed] Une personne l’a réexaminée le { $date } et a fait droit à la demande.
   *[rejected] Une personne l’a réexaminée le { $date } et a rejeté la demande.
}
review-decision = { $status ->
    [confirmed] La demande a alors fait l’objet d’une nouvelle décision et a été acceptée.
    [reversed] La demande a alors été acceptée, puis annulée.
   *[other] La demande a alors fait l’objet d’une nouvelle décision et n’a pas été acceptée.
}
controller = Responsable de cette décision : { $name }.
controller-contact = Responsable de cette décision : { $name } ({ $contact }).

## What was used

inputs = données fournies
inputs-not-shared = le système qui a pris cette décision ne les a pas partagées avec votre rôle
inputs-need-shown-to = Celui qui enregistre une décision indique dans le champ « shownTo » les rôles qui peuvent les voir.
value-changed = { $label } : { $from } jusqu’ici, { $to } ensuite.
was = auparavant : { $a }
computed-from = calculé par un modèle externe à partir de : { $inputs }
protected = conservé pour les audits ; aucune condition ne peut l’utiliser
lacks-withheld = Ne vous est pas communiqué : { $labels }.
lacks-erased = Effacé depuis : { $labels }.
lacks-rules = { $n ->
    [one] Une règle est confidentielle ; un auditeur peut la consulter.
   *[other] { $count } règles sont confidentielles ; un auditeur peut les consulter.
}
lacks-formulas = La formule est confidentielle ; un auditeur peut la consulter : { $labels }.
lacks-inputs = Repris tel qu’indiqué, car il vous manque la formule ou l’une de ses données : { $labels }.
lacks-ranking = L’ordre des motifs du score est repris tel qu’indiqué.
value-as-stated = tel qu’indiqué
not-computed = n’a pas pu être calculé
score-base = { $points } au départ
score-factor = { $name } : { $points } sur { $best }
applied-none = Aucune ligne du tableau « { $table } » ne s’est appliquée.
applied-row = La ligne { $rows } du tableau « { $table } » s’est appliquée.
applied-cells = La ligne { $rows } du tableau « { $table } » s’est appliquée ({ $cells }).
applied-rows = Les lignes { $rows } du tableau « { $table } » se sont appliquées.
lacks-total = Un chiffre calculé à partir d’autres fiches ne vous est pas montré.

## Checks and stages

sentence = { $a }.
afterwards = Avec cette modification, { $a }.
secret-passed = La condition « { $name } » est remplie. Sa règle est confidentielle.
secret-failed = La condition « { $name } » n’est pas remplie. Sa règle est confidentielle.
check-met = La condition « { $name } » est remplie.
check-not-met = La condition « { $name } » n’est pas remplie.
check-undecided = La condition « { $name } » n’a pas pu être évaluée : { $cause }.
factor-lost = Le facteur « { $name } » a fait baisser le score.
check-unevaluated = La condition « { $name } » n’a pas pu être évaluée et compte donc comme non remplie : { $cause }.
cause-null = il manque une valeur nécessaire
cause-overflow = un résultat est trop grand
cause-zero = il y a une division par zéro
cause-row = une fiche nécessaire n’existe pas
cause-type = une valeur n’est pas du bon type
cause-no-match = une valeur n’entre dans aucune tranche du barème
cause-overlap = plusieurs lignes d’un tableau s’appliquent, alors qu’une seule le peut
cause-erased = la cause ne peut pas être montrée, car une donnée a été effacée
cause-hidden = la cause n’est pas communiquée
stage-role = La fonction « { $a } » ne peut pas faire cette demande.
stage-row-access = Une fiche citée dans la demande n’existe pas, ou n’est pas accessible à la personne qui la fait.
stage-parent = Elle dépend d’une décision antérieure qui n’est pas en vigueur.
stage-review = Il n’y aurait rien à réexaminer, par exemple parce que la demande initiale est déjà en vigueur.
stage-grant = Aucune fiche « { $a } » ne couvre cette demande.
stage-grant-error = La recherche de la fiche « { $a } » qui couvre cette demande n’a pas pu être évaluée.
stage-effect = La modification n’a pas pu être calculée : { $a }.
stage-unique-id = La référence de la nouvelle fiche « { $a } » a déjà été utilisée.
stage-references = Il resterait un renvoi vers une fiche qui n’existe pas.
transition-passed = « { $label } » de « { $owner } » ne subit aucun changement interdit.
transition-failed = « { $label } » de « { $owner } » ne peut pas passer de { $from } à { $to }.
transition-hidden = « { $label } » de « { $owner } » ne peut pas changer ainsi.

## Recourse

change-up-to = au plus { $value } comme { $label }
change-at-least = au moins { $value } comme { $label }
change-number = { $value } comme { $label }
change-other = { $value } comme { $label }
recourse-passed = Avec { $changes }, la demande aurait été acceptée.
recourse-referred = Avec { $changes }, une personne aurait décidé.
recourse-partial = Avec { $changes }, davantage de conditions auraient été remplies, mais pas toutes.
recourse-unsure = Avec { $changes }, la demande aurait peut-être été acceptée.
recourse-scoring = Avec { $changes }, il faudrait un nouveau score, car un modèle externe calcule : { $scores }.
recourse-unresolved = Conditions toujours non remplies : { $checks }.
recourse-not-rerun = Sans nouveau contrôle, car tout le nécessaire ne vous est pas montré : { $checks }.
recourse-by-server = C’est ce qu’affirme le serveur : le calcul utilise des règles confidentielles et n’a donc pas été vérifié.
recourse-none = Aucune autre valeur qui aurait aidé n’a été trouvée (recherche sur : { $labels }).
recourse-hidden = Ce qui vous est montré ne permet pas de savoir si une autre valeur ({ $labels }) aurait aidé.

## Decisions of other systems

source-recorded = Ceci a été consigné tel qu’un autre système l’a signalé. Aucune règle n’a été appliquée ici.
source-silent = La source n’a donné aucun motif.
source-code = La source a donné comme motif le code « { $name } ».
source-lacking = Motifs de la source : { $text }.
source-factor = Facteur { $rank } : { $text }
source-ranked = Les facteurs sont classés selon la force avec laquelle chacun a poussé le score du modèle vers ce résultat.
source-score = score du modèle
source-weight = poids de { $name }
source-model = La source indique le modèle { $name }.
source-rules = La source indique la version des règles { $name }.
source-automated = { $how ->
    [solely] Selon la source, aucune personne n’est intervenue.
    [assisted] Selon la source, une personne a décidé avec l’aide d’un système.
    [human] Selon la source, une personne a décidé.
    [erased] Ce que la source a dit de sa façon de décider a été effacé.
   *[other] La source ne dit pas si une personne est intervenue.
}

## Reversals, appeals, reviews and erasures

decision-named = la décision { $id }
decision-unnamed = une décision qui ne vous est pas montrée
reversal-confirmed = { $target } a été annulée.
reversal-rejected = Une demande visant à annuler { $target } a été refusée.
reversal-blocked = Cela toucherait aussi { $blocker }, qui ne peut pas être annulée.
reversal-not-standing = Cette décision n’est pas en vigueur : elle n’a jamais été acceptée, ou elle est déjà annulée.
reversal-instead = Son réexamen a donné lieu à une nouvelle décision, { $id }, qui est en vigueur. Annulez plutôt celle-ci.
reversal-erased = Il faudrait reprendre une décision ultérieure avec une donnée effacée.
reversal-role = La fonction de la personne qui fait la demande ne peut pas annuler de décisions.
reversal-invariant = L’annulation désigne la règle « { $name } » comme enfreinte.
fell-parent = La décision { $id } a été annulée avec elle, car elle dépendait d’une décision annulée.
fell-row = La décision { $id } a été annulée avec elle, car une fiche dont elle avait besoin n’était plus disponible.
fell-check = La décision { $id } a été annulée avec elle, car elle ne remplissait plus la condition « { $name } ».
reason-given = Motif indiqué : { $text }
statement-given = Observations : { $text }
appeal-made = Il a été demandé qu’une personne réexamine { $target }.
review-made = { $status ->
    [confirmed] Une personne a réexaminé { $target } et a fait droit à la demande.
    [rejected] Une personne a réexaminé { $target } et a rejeté la demande.
   *[other] Une personne a réexaminé { $target }.
}
erasure = { $n ->
    [0] Des données personnelles ont été effacées.
    [one] Une donnée personnelle a été effacée.
   *[other] { $count } données personnelles ont été effacées.
}

## The steps that no author names

step-parent = décision antérieure
step-row-access = accès à la fiche
step-grant = autorisation préalable
step-role = fonction
