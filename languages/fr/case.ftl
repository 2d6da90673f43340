## How it stands now

now-word = { $state ->
    [underReview] En cours de réexamen
    [overturned] Acceptée après réexamen
    [foundFor] Admise après réexamen
   *[other] Refusée après réexamen
}
now-under-review = { $status ->
    [referred] Cette demande a été transmise à une personne qui décidera. La réponse est attendue au plus tard le { $date }.
    [rejected] Cette demande a été refusée et une personne la réexamine. La réponse est attendue au plus tard le { $date }.
    [confirmed] Cette demande est acceptée et une personne la réexamine. La réponse est attendue au plus tard le { $date }.
    [reversed] Cette décision a été annulée et une personne la réexamine. La réponse est attendue au plus tard le { $date }.
   *[other] Un réexamen par une personne est en cours. La réponse est attendue au plus tard le { $date }.
}
now-upheld = { $status ->
    [rejected] Une personne a réexaminé cette demande, qui reste refusée.
   *[other] Une personne a réexaminé cette demande et l’a refusée.
}
now-overturned = Une personne a réexaminé cette demande, qui est maintenant acceptée.
now-refused-again = Une personne a réexaminé cette demande et l’a soumise à une nouvelle décision. Elle a été refusée.
now-found-for = Une personne a réexaminé le dossier et a fait droit à la demande.
now-found-for-unseen = Une personne a réexaminé le dossier et a fait droit à la demande. La décision qui a suivi ne vous est pas montrée.
now-reviewed = Une personne a réexaminé le dossier.
now-reversed-after-review = Cette demande a été acceptée après un réexamen, puis annulée. Elle n’a plus d’effet.
now-at-first = { $status ->
    [rejected] Elle avait d’abord été refusée.
    [referred] Elle avait d’abord été transmise à une personne.
    [confirmed] Elle avait d’abord été acceptée.
   *[other] Elle avait d’abord été simplement notée.
}
now-step = { $step ->
    [appeal] Recours formé
    [confirm] Favorable
    [reject] Défavorable
    [again] Nouvelle décision
   *[other] Réexaminée
}
now-step-again = Une personne a réexaminé la décision { $id } et demandé une nouvelle décision.
review-settled-again = Une personne l’a réexaminée le { $date } et l’a soumise à une nouvelle décision.

## The case, in order

case = Le déroulement, dans l’ordre
case-decided = { $status ->
    [confirmed] La demande a été acceptée.
    [rejected] La demande a été refusée.
    [referred] La demande a été transmise à une personne.
   *[other] L’événement a été noté.
}
case-appealed-own = Vous avez formé un recours.
case-appealed = Un recours a été formé.
case-reviewed = { $found ->
    [confirm] Une personne a réexaminé la demande et y a fait droit.
    [reject] Une personne a réexaminé la demande et n’y a pas fait droit.
    [again] Une personne a réexaminé la demande et l’a soumise à une nouvelle décision.
   *[other] Une personne a réexaminé la demande.
}
case-decided-again = { $status ->
    [confirmed] La demande a fait l’objet d’une nouvelle décision et a été acceptée.
   *[other] La demande a fait l’objet d’une nouvelle décision et a été refusée.
}
case-reversed = La décision a été annulée.
case-words-lacking = { $gap ->
    [erased] Le texte a été effacé.
   *[other] Le texte ne vous est pas montré.
}
case-receipt = Votre reçu
case-see-decision = Voir cette décision
case-see-first = Voir la première décision et son réexamen
changed-and-undone = Ce qui a été modifié, puis annulé

## The customer’s page

appeal-hint = La réponse apparaîtra sur cette page. Seuls vous, les personnes chargées du réexamen et les auditeurs pouvez lire ce que vous écrivez.
appeal-link-dead = Ce lien ne fonctionne plus, rien n’a donc été envoyé. Copiez votre texte et demandez un nouveau lien à l’expéditeur.
appeal-too-late = Un recours n’est plus possible ici, rien n’a donc été envoyé. Copiez votre texte et rechargez la page pour voir où en est le dossier.
appeal-not-taken = L’envoi n’a pas été accepté. Votre texte est toujours là : réessayez plus tard ou adressez-le au responsable de la décision.
appeal-cancel = Annuler
unsent = Le dossier a évolué, ce texte n’a donc pas été envoyé. Vous pouvez encore le copier.
unsent-kept = Ce texte n’a pas été envoyé. Il est conservé dans cet onglet, et vous pouvez le copier.
unsent-discard = Supprimer le texte
back-to-history = Retour à l’historique
load-older = Charger et vérifier les entrées plus anciennes
questions-to = Des questions ? Adressez-vous à
checked-quietly = Cette page repose sur un enregistrement signé, que votre navigateur a vérifié.
nothing-newer = Rien de plus récent au { $a }.
checked-not-newer = Il n’a pas vérifié si quelque chose s’est produit depuis.

## Links

link-works-until = Ce lien fonctionne jusqu’au { $date }.
link-ends-before-answer = Ce lien fonctionne jusqu’au { $date }, et la réponse peut arriver plus tard. Demandez-en alors un nouveau à l’expéditeur.
link-cut-short = Ce lien est incomplet.
link-cut-short-next = Une partie a peut-être été perdue lors de la copie. Ouvrez-le directement depuis le message reçu, ou demandez-en un nouveau à l’expéditeur.
link-dead = Ce lien ne fonctionne plus.
link-dead-next = Demandez-en un nouveau à l’expéditeur.
link-needed = Cette page ne s’ouvre que depuis votre lien personnel.
link-needed-next = Ouvrez le lien complet depuis le message reçu, ou demandez-en un nouveau à l’expéditeur.
link-for-staff = Connexion du personnel
token-unknown = Ce jeton n’a pas été accepté.
token-unknown-next = Il est peut-être mal saisi, ou a été révoqué. Saisissez-le à nouveau.

## All that a link reaches

own-decisions = Vos décisions
own-none = Il n’y a pas encore de décision vous concernant.
own-older = Décisions plus anciennes
state-now = État actuel
