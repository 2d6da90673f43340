## Dans le dossier

case-message = { $writer ->
    [you] Vous avez écrit un message.
    [reviewer] La personne chargée du réexamen a écrit un message.
   *[party] Un message a été envoyé aux personnes chargées du réexamen.
}
case-attached = Pièce jointe : { $name } ({ $size } ko).
case-lodged = { $for ->
    [you] Un recours a été formé en votre nom.
   *[other] Un recours a été formé au nom d’une autre personne.
}
case-corrected = La personne chargée du réexamen a corrigé des données sur lesquelles reposait la décision.
case-corrected-value = { $how ->
    [supplied] { $label } : { $new }. Cette donnée manquait.
    [removed] { $label } : donnée retirée. Auparavant : { $old }.
    [hidden] { $label } : { $new }.
   *[changed] { $label } : { $new }, au lieu de { $old }.
}
case-proposed = { $fate ->
    [replaced] La personne chargée du réexamen a proposé une correction. Elle a été remplacée par une autre et n’a jamais été appliquée.
    [declined] La personne chargée du réexamen a proposé une correction. Elle n’a pas été acceptée et n’a jamais été appliquée.
   *[waiting] La personne chargée du réexamen a proposé une correction. Elle ne s’appliquera que si une seconde personne la confirme.
}
case-proposed-value = { $how ->
    [supplied] { $label } : la valeur { $new } a été proposée pour la donnée manquante.
    [removed] { $label } : il a été proposé de retirer { $old }.
    [hidden] { $label }, selon la proposition : { $new }.
   *[changed] { $label } : la valeur { $new } a été proposée, au lieu de { $old }.
}
casework = { $kind ->
    [message] Un message a été écrit concernant { $target }.
   *[correction] La personne chargée du réexamen a proposé une correction concernant { $target }.
}

## Écrire

message-label = Écrire à la personne chargée du réexamen
message-hint = Seuls vous et les personnes chargées du réexamen ou de l’audit pouvez le lire. La réponse apparaîtra sur cette page.
message-send = Envoyer le message
message-files = Joignez des fichiers, si vous le souhaitez
message-files-limit = Jusqu’à 3 fichiers, de 2 Mo chacun et 4 Mo en tout.
message-files-refused = { $name } n’a pas été joint : il est vide ou dépasse la limite.
message-file-lost = { $name } n’est plus joint, car la page a été rechargée. Choisissez-le à nouveau pour l’envoyer.
message-file-remove = Retirer { $name }
message-too-late = Plus rien ne peut être envoyé dans ce dossier. Copiez votre texte et rechargez la page pour voir où il en est.
file-save = Enregistrer { $name }
file-altered = Ce n’est pas le fichier inscrit au journal ; il n’a donc pas été enregistré.
