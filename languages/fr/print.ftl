## Titles

lineage = Relevé des décisions
gdpr-22 = Informations sur les décisions automatisées
adverse-action = Motifs du refus
controls = Rapport sur les contrôles
page = Page { $page } sur { $pages }
missing-glyph = Un caractère absent de la police est indiqué par son numéro Unicode, entre crochets.

## Where it came from

about = À propos de ce document
domain = Domaine
filter = Filtre
profile = Profil
filter-none = aucun : tout ce que voit le destinataire
zone = Fuseau horaire
zone-value = Les heures sont en UTC. Les règles comptent les jours en { $zone }.
rows = Lignes
rows-more = incomplet : la suite s’obtient avec after={ $after }
checkpoint = Point de contrôle
checkpoint-value = { $n ->
    [one] { $origin }, { $count } entrée, racine { $root }
   *[other] { $origin }, { $count } entrées, racine { $root }
}
reader = Établi pour
operator = l’opérateur, qui voit tout
reader-role = { $role }
reader-value = { $user }, en tant que { $role }
print-unchecked = Ce document a été produit par le serveur de l’opérateur et ne prouve rien à lui seul. Pour vérifier les entrées, ouvrez leur page dans un navigateur, ou téléchargez le fichier de preuve et lancez lineage verify.
empty = Aucune décision ne correspond.
nothing = Néant.
unstated = non indiqué

## Decisions

by = par { $who }
place = { $id }, entrée { $entry } du journal
print-record = Empreinte { $digest }
print-state = État actuel
print-no-row = La fiche n’existe pas.
print-computed = Valeurs calculées
tables = Tableaux appliqués
print-used = Données utilisées
print-changed = Modifications
print-withheld = Ce qui n’est pas montré
logic-failed = La logique : ce qui n’était pas rempli
logic-passed = La logique : ce qui était rempli
recourse = Ce qui aurait changé le résultat
consequences = Conséquences
no-change = Rien n’a été modifié.
no-change-stated = La source n’a signalé aucune modification.
contest = Comment contester une décision
contest-by-form = Vous pouvez demander qu’une personne réexamine une décision, et donner votre point de vue. Utilisez le formulaire sur la page de la décision ou écrivez au responsable. Vous pouvez aussi saisir une autorité de protection des données.
contest-in-writing = Si vous n’êtes pas d’accord ou souhaitez ajouter quelque chose, écrivez au responsable de la décision. Vous pouvez aussi saisir une autorité de protection des données.
gdpr-22-limits = Ce document porte sur les décisions de ce journal. Il n’indique ni les finalités, ni les destinataires, ni la durée de conservation de vos données, que vous pouvez demander séparément.
principal-reasons = Motifs principaux
other-reasons = Autres conditions non remplies
creditor = Qui a décidé
name = Responsable
contact = Contact
address = Adresse
no-controller = Les règles n’indiquent pas qui est responsable de ces décisions.
adverse-action-limits = Les motifs sont donnés dans l’ordre où les règles les ont contrôlés. Ce document n’indique que la décision et ses motifs. Un avis au titre de la Regulation B des États-Unis exige aussi la mention de l’Equal Credit Opportunity Act, le nom et l’adresse de l’agence fédérale et, le cas échéant, les informations sur le rapport de solvabilité.

## What-ifs

print-what-if = Ce qui se serait passé
what-if-replay = Sans { $without }, chaque décision ultérieure étant reprise.
what-if-refold = Sans { $without }, toute autre modification restant telle qu’elle a été consignée.
what-if-masked = Une modification ultérieure a recouvert une partie de la différence.
state-otherwise = L’état qui en aurait résulté
flipped = Décisions dont le résultat aurait changé
undecided = Décisions non reprises en entier, faute d’une valeur

## Controls

outcomes = Résultats
overrides = Interventions : réexamens et annulations
rule-changes = Modifications des règles
sample = Échantillon
approvals = Qui a demandé, et qui a décidé
id = Réf.
print-entry = Entrée
print-time = Date
who = Qui
what = Quoi
digest = Empreinte
request = Demande
print-outcome = Résultat
print-proposer = Demandée par
approver = Décidée par
approver-rules = Les règles
approver-grant = Les règles, avec l’autorisation préalable { $id }
approver-review = Les règles, après le réexamen de { $id }
approver-source = Un autre système
approver-none = Pas de seconde personne
approver-then = { $first } ; réexaminée par { $who }
rules-first = La première version de { $domain }.
rules-changed = Modifié : { $names }.
rules-same = Aucune modification hors des règles confidentielles.
rules-reason = Motif : { $reason }
sample-how = { $count } sur { $of }, tirées d’après les empreintes des entrées. Une requête avec sample=25 et le même filtre les tire de nouveau, sauf si cette liste est incomplète ; ajoutez seed pour un tirage à vous.
controls-limits = Qui a demandé une décision, et quand, repose sur la parole de l’opérateur.

## What a screen reader says for the logo

logo = Logo
logo-of = Logo : { $name }
