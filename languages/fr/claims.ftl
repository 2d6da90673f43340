## What each claim's result means. The checker's own finding is in English, and more exact.

claim-holds = { $a ->
    [Intact] Le contenu de chaque entrée correspond à son empreinte.
    [Logged] Il est prouvé que chaque entrée figure dans le journal signé.
    [NoGaps] Aucune entrée ne manque entre celles qui sont montrées.
    [Complete] Vous avez reçu toutes les parties dues à votre fonction. La fonction et les règles applicables reposent sur la parole du serveur.
    [NotRewritten] Le journal prolonge celui qui a été vu auparavant.
    [Replayed] Recalculées, les règles consignées donnent le même résultat. Les valeurs lues, ce qui est effacé ou non communiqué, les annulations, les décisions d’autres systèmes et le choix des règles en vigueur sont repris tels qu’indiqués.
    [NothingNewer] D’après l’index signé du journal, rien n’a suivi ces entrées.
    [Witnessed] Des témoins ont contresigné le journal.
   *[ConfirmedOutside] Une vérification faite hors du journal le confirme.
}
claim-not-checked = { $a ->
    [Intact] Il n’a pas été possible de vérifier si les entrées ont été altérées.
    [Logged] Il n’a pas été possible de vérifier si les entrées figurent dans le journal signé.
    [NoGaps] Il n’a pas été vérifié s’il manque une entrée entre celles qui sont montrées.
    [Complete] Il n’a pas été vérifié que vous avez reçu toutes les parties qui vous sont dues.
    [NotRewritten] Le journal n’a pas été comparé à un état antérieur.
    [Replayed] Le résultat n’a pas été confirmé en recalculant les règles.
    [NothingNewer] Il n’a pas été vérifié si quelque chose a suivi ces entrées.
    [Witnessed] Aucun contreseing de témoins n’a été confirmé.
   *[ConfirmedOutside] Une entrée peut être intacte et pourtant fausse. Rien n’a été vérifié hors du journal.
}
claim-fails = { $a ->
    [Intact] Le contenu d’une entrée ne correspond pas à son empreinte.
    [Logged] La preuve qu’une entrée figure dans le journal signé échoue.
    [NoGaps] Une entrée manque ou n’est pas à sa place.
    [Complete] Un élément qui vous est dû n’a pas été envoyé.
    [NotRewritten] Le journal ne prolonge pas celui qui a été vu auparavant.
    [Replayed] Recalculées, les règles ne donnent pas ce qui a été consigné.
    [NothingNewer] Ce qui a été envoyé ne correspond pas à l’index du journal ; un élément plus récent a pu être omis.
    [Witnessed] Les signatures des témoins ne confirment pas ce journal.
   *[ConfirmedOutside] Une vérification faite hors du journal le contredit.
}
claim-key = { $a ->
    [given] La clé est celle que vous avez fournie.
   *[other] La clé vient de la même source que les entrées.
}
claim-as-of = Situation au { $a }.
claim-at-entry = Entrée { $entry } : { $reason }

## Other things that can go wrong

server-busy = Le serveur ne peut pas répondre pour l’instant. Réessayez dans un moment. Détail technique : { $a }.
not-allowed = Votre accès ne couvre pas ceci. Adressez-vous à qui vous l’a donné. Détail technique : { $a }.
hint-origin = Si { $server } est la bonne adresse et fonctionne, ce site n’y est peut-être pas autorisé. Son opérateur peut ajouter --allow-origin { $site }
hint-other-server = { $a } n’a pas répondu comme un serveur Lineage.
hint-server-says = Le serveur indique : { $a }.
other-log = Ce navigateur se souvient d’un autre journal à cette adresse. Si vous savez qu’il a été remplacé exprès, comme pour une nouvelle démonstration, vous pouvez oublier l’ancien. Votre preuve du changement sera alors perdue.
other-log-forget = Oublier l’ancien journal
receipt-unchecked = Cette page ne vérifie pas le reçu du lien. La page de sa fiche ou de sa décision le fait.
no-such-page = Cette page n’existe pas
no-such-page-next = Vérifiez l’adresse.
go-to-start = Aller à l’accueil

## Before the checker has started. Scripts show these, so they hold no variable.

checker-loading = Chargement du vérificateur…
checker-failed = Le vérificateur n’a pas démarré, rien n’a donc été vérifié. Rechargez la page.
