## The verdict

checking = Chargement des entrées et vérification dans ce navigateur…
verified = L’enregistrement est authentique.
each-verified = Chaque entrée est authentique.
unchecked = Non vérifié.
checked = { $n ->
    [one] { $count } entrée vérifiée dans ce navigateur, jusqu’à l’entrée { $a }.
   *[other] { $count } entrées vérifiées dans ce navigateur, jusqu’à l’entrée { $a }.
}
replayed = Règles recalculées.
replayed-shown = Règles recalculées sur ce qui vous est montré.
replayed-partly = Règles recalculées, sauf pour ce qu’un autre système a décidé.
recorded = Décidé par un autre système, et seulement consigné ici.
newer-unchecked = L’existence d’entrées plus récentes n’a pas été vérifiée.
key-given = Clé fournie d’avance.
key-first-seen = Clé vue ici pour la première fois.
list-is-said = La composition d’une liste repose sur la parole du serveur.
verdict-limits = Qui a demandé une décision, et quand, repose sur la parole de l’opérateur. Cette page est le code de l’opérateur, sauf si vous avez obtenu l’application et la clé ailleurs.
claim = { $a ->
    [Intact] Intact
    [Logged] Consigné
    [NoGaps] Sans lacune
    [Complete] Complet
    [NotRewritten] Non réécrit
    [Replayed] Recalculé
    [NothingNewer] Rien de plus récent
    [Witnessed] Attesté
   *[ConfirmedOutside] Confirmé de l’extérieur
}
holds = Établi
fails = Démenti
not-checked = Non vérifié

## When there is nothing to show

failed = Cet enregistrement ne passe pas la vérification.
failed-next = Rien n’en est présenté comme un fait. Conservez cette adresse et prévenez l’opérateur. Détail technique : { $a }.
offline = Le serveur est injoignable. Vérifiez votre connexion, puis réessayez.
expired = Ce lien a expiré.
expired-next = Demandez-en un nouveau à son expéditeur.
needs-token = Un accès valide est nécessaire. Ouvrez le lien que vous avez reçu, ou connectez-vous.
not-found = Rien à afficher.
not-found-next = Ceci n’existe pas, ou ne vous est pas destiné. Vérifiez l’adresse.
other-trouble = Ceci n’a pas pu être affiché. Si cela se reproduit, prévenez l’expéditeur. Détail technique : { $a }.
try-again = Réessayer
skip = Aller au contenu
sign-out = Se déconnecter

## A row

state = État à l’entrée { $a }
history = Historique, du plus récent au plus ancien
no-fields = Il n’y a aucun champ à afficher.
no-row = Cette fiche n’existe pas : elle a été supprimée, ou n’a jamais été créée.

## A decision

decision = Décision { $a }
what-if = Et sans elle ?
onward = Pourquoi, et que faire
computed = Ce qui a été calculé
used = Ce qui a été utilisé
changed = Ce qui a changé
withheld = Ce qui n’est pas communiqué
answers = Qui en est responsable
details = Conditions, modifications et preuve
asked = Ce qui a été demandé
parameters = Données fournies
checks = Conditions
source = Selon la source
changes = Modifications
proof = Preuve
removed = supprimé
proposer = Demandée par
caller = Envoyée par
parent = Fait suite à
concerns = Concerne
blocker = Empêchée par
reversal = Annulée par
irreversible = Irréversible
cost = Coût
logged = Consignée
entry = Entrée { $a }
record = Empreinte
rules = Règles
walk = Ouvrir dans l’atelier
no-grant = Aucune autorisation préalable ne la couvrait.
under-grant = Avec l’autorisation préalable
check-waived = Levée
check-passed = Remplie
check-error = Erreur
check-failed = Non remplie
rule-withheld = Sa règle n’est pas communiquée.
rule-error = Erreur technique : { $a }.
as-stated = Elle utilise une valeur qui ne vous est pas montrée ; son résultat est donc repris tel qu’indiqué.
contributors = Ce qui a été compté
limit-counted = Jusqu’ici : { $a }
limit-asked = Cette demande : { $a }
limit-cap = Limite : { $a }
cascade = Ce qui a été annulé avec elle
cascade-invariant = Annulée en vertu de la règle « { $a } »
cascade-inferred = Ce qui en a découlé. Déduit des renvois : la source n’a consigné aucun effet en chaîne.

## Copies to keep

copy = Garder une copie
copy-pdf = Télécharger le PDF
copy-html = Page web (HTML)
copy-csv = Tableur (CSV)
copy-reasons = Motifs du refus
copy-logic = Comment chacune a été décidée
copy-controls = Rapport sur les contrôles
copy-evidence = Fichier de preuve
copy-note = Ces copies sont produites par le serveur ; ce navigateur ne les vérifie pas. Chacun peut vérifier le fichier de preuve sur la page « Audit ».
copy-making = Création en cours…
copy-saved = Envoyé dans vos téléchargements sous le nom { $a }.
copy-unsaved = Ce navigateur n’a pas pu l’enregistrer.
copy-failed = Le téléchargement a échoué : { $a }.
