## Asking

ask = Demander un réexamen par une personne
give-view = Faire valoir votre point de vue
statement = Pourquoi faut-il réexaminer cette décision ?
send = Envoyer pour réexamen
length = Écrivez quelques mots, { $count } caractères au plus.
not-sent = Le serveur est injoignable. Votre texte est toujours là : vérifiez votre connexion et renvoyez-le.
expired-unsent = Ce lien a expiré, rien n’a donc été envoyé. Copiez votre texte et demandez un nouveau lien à son expéditeur.
refused = Cela n’a pas été accepté : { $why }.

## Where it stands

review = Réexamen
due = Réponse au plus tard le { $date }
overdue = En retard depuis le { $date }
settled = Terminé
appeal = Recours
referred = Les règles ont transmis ceci à une personne.
receipt = Votre reçu : le recours est l’entrée { $count } du journal.
original = La décision initiale
open-it = Ouvrir

## Settling

waives = Accepter lève
cannot-waive = Ne peut pas être levé, et sera contrôlé de nouveau
outcome-only = Aucune règle n’est appliquée de nouveau pour cette décision. Le réexamen ne consigne que votre conclusion.
own-proposal = Cette demande est la vôtre ; une autre personne doit donc la trancher.
would-pass = Selon le serveur, si vous acceptez maintenant, la demande aboutira.
would-fail = Selon le serveur, même si vous acceptez maintenant, la demande sera refusée. { $why }
no-forecast = L’effet d’une acceptation n’est pas connu : { $why }.
reason = Votre motif
reason-hint = La personne concernée le lira. Un réexamen ne peut plus être modifié ensuite.
confirm = Accepter la demande
reject = Refuser la demande
back = Retour aux réexamens en attente

## The queue

reviews = Réexamens
loading = Chargement…
sign-in = Connectez-vous avec un jeton de réexamen pour voir ce qui attend.
not-a-reviewer = Votre fonction ne réexamine pas de décisions.
read-only = Votre fonction peut lire cette liste, mais pas trancher.
continue-as = Continuer en tant que { $role }
none-waiting = Rien n’est en attente. Les recours et les demandes transmises paraissent ici, les plus urgents d’abord.
look = Réexaminer
later = Ceux dont l’échéance est plus lointaine
list-of = { $whose ->
    [me] Vos dossiers
    [nobody] Non attribués
   *[others] Dossiers des collègues
}
list-empty = Cette liste est vide.
