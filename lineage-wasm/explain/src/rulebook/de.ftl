## Headings

checks = Was geprüft wird
values = Was berechnet wird
effects = Was sich dann ändert
parameters = Was abgefragt wird
tables = Tabellen
constants = Feste Werte
invariants = Was immer gelten muss
roles = Wer was darf

## Intents

asked-by = Beantragen darf dies: { $a }.
asked-by-nobody = Keine Rolle darf dies beantragen.
irreversible = Einmal bestätigt, lässt es sich nicht rückgängig machen.
cost = Kosten: { $a }.
grant-title = { $a } für die Rolle { $b }
grant = Es muss einen Eintrag { $a } geben, für den gilt: { $b }.
only-for = Sie gilt nur für die Rolle { $a }.
passes-if = Sie ist bestanden, wenn gilt: { $a }.
secret-rule = Ihre Regel ist geheim. Ein Prüfer kann sie einsehen.
secret-formula = Die Berechnung ist geheim. Ein Prüfer kann sie einsehen.
secret-table = Ihre Zeilen sind geheim. Ein Prüfer kann sie einsehen.
refers = Schlägt sie fehl, entscheidet ein Mensch.
refers-on-error = Lässt sie sich nicht auswerten, prüft ein Mensch den Antrag.
waivable = Bei einer Überprüfung kann auf sie verzichtet werden.
reason = Die Begründung: { $a }
remedy = Der Hinweis: { $a }
value-is = Der Wert ist { $a }.
formula = Die Formel lautet { $a }
scorecard = Der Ausgangswert ist { $a }. Jeder Faktor trägt die Punkte seiner ersten passenden Stufe bei.
shown-to = Sichtbar für: { $a }.
optional = optional
personal = personenbezogen
protected = keine Prüfung darf es verwenden
adjustable = eine Ablehnung kann einen anderen Wert vorschlagen
adds = Neu angelegt: { $a }
replaces = Geändert: { $a }
removes = Entfernt: { $a }
always = Das geschieht auch bei einem abgelehnten oder weitergeleiteten Antrag.
sets = { $a }: { $b }.
invariant = Für jeden Eintrag { $a } gilt: { $b }.
transition = von { $a } zu { $b }
transitions = { $a } darf nur wechseln { $b }.

## Tables

hit = { $a ->
    [unique] Höchstens eine Zeile darf passen.
    [first] Die erste passende Zeile gilt.
    [any] Alle passenden Zeilen müssen übereinstimmen.
    [priority] Von den passenden Zeilen gilt die mit dem ranghöchsten Ergebnis.
    [output-order] Jede passende Zeile gilt, geordnet nach dem Rang der Ergebnisse.
    [sum] Die Ergebnisse der passenden Zeilen werden addiert.
    [min] Das kleinste Ergebnis der passenden Zeilen gilt.
    [max] Das größte Ergebnis der passenden Zeilen gilt.
    [count] Die passenden Zeilen werden gezählt.
   *[other] Jede passende Zeile gilt.
}
default = Passt keine, ist das Ergebnis { $a }.
factor = Faktor
band = Stufe
points = Punkte
any = beliebig
otherwise = sonst
anything-but = alles außer { $a }
bare = { $a }
range = { $a } bis { $b }
over = { $b ->
    [time] nach { $a }
   *[other] über { $a }
}
under = { $b ->
    [time] vor { $a }
   *[other] unter { $a }
}
at-least = { $b ->
    [time] ab { $a }
   *[other] ab { $a }
}
at-most = bis { $a }

## Roles

can = Darf beantragen: { $a }.
acts-for = Darf handeln für: { $a }.
sees-all = Sieht jeden Eintrag { $a }: { $b }.
sees-own = Sieht die eigenen Einträge { $a }: { $b }.
sees-some = Sieht die Einträge { $a }, die eine Bedingung erfüllen: { $b }.
undeclared = ohne Deklaration
every-field = alle Felder
audits = Sieht alles, auch Geheimes.
sees-proposers = Sieht, wer einen Antrag gestellt hat.
reviews = Darf Entscheidungen überprüfen.
reverses = Darf Entscheidungen rückgängig machen.
records = Darf Entscheidungen anderer Systeme festhalten.
erases = Darf personenbezogene Daten löschen.
adds-rules = Darf eine neue Version der Regeln protokollieren.
dry-runs = Darf einen Antrag erproben, ohne dass er protokolliert wird.
