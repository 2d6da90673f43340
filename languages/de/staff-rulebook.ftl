## Headings

rulebook-checks = Was geprüft wird
rulebook-values = Was berechnet wird
rulebook-effects = Was sich dann ändert
rulebook-parameters = Was abgefragt wird
rulebook-tables = Tabellen
rulebook-constants = Feste Werte
rulebook-invariants = Was immer gelten muss
rulebook-roles = Wer was darf

## Intents

rulebook-asked-by = Beantragen darf dies: { $a }.
rulebook-asked-by-nobody = Keine Rolle darf dies beantragen.
rulebook-irreversible = Einmal angenommen, lässt es sich nicht rückgängig machen.
rulebook-cost = Kosten: { $a }.
rulebook-grant-title = { $a } für die Rolle { $b }
rulebook-grant = Es muss einen Datensatz { $a } geben, für den gilt: { $b }.
rulebook-only-for = Sie gilt nur für die Rolle { $a }.
rulebook-passes-if = Sie ist bestanden, wenn gilt: { $a }.
rulebook-secret-rule = Ihre Regel ist vertraulich. Eine Prüfstelle kann sie einsehen.
rulebook-secret-formula = Die Berechnung ist vertraulich. Eine Prüfstelle kann sie einsehen.
rulebook-secret-table = Ihre Zeilen sind vertraulich. Eine Prüfstelle kann sie einsehen.
rulebook-refers = Schlägt sie fehl, entscheidet ein Mensch.
rulebook-refers-on-error = Lässt sie sich nicht auswerten, prüft ein Mensch den Antrag.
rulebook-waivable = Bei einer Überprüfung kann auf sie verzichtet werden.
rulebook-reason = Die Begründung: { $a }
rulebook-remedy = Der Hinweis: { $a }
rulebook-value-is = Der Wert ist { $a }.
rulebook-formula = Die Formel lautet { $a }
rulebook-scorecard = Der Ausgangswert ist { $a }. Jeder Faktor trägt die Punkte seiner ersten passenden Stufe bei.
rulebook-shown-to = Sichtbar für: { $a }.
rulebook-optional = optional
rulebook-personal = personenbezogen
rulebook-protected = keine Prüfung darf es verwenden
rulebook-adjustable = eine Ablehnung kann einen anderen Wert vorschlagen
rulebook-adds = Neu angelegt: { $a }
rulebook-replaces = Geändert: { $a }
rulebook-removes = Entfernt: { $a }
rulebook-always = Das geschieht auch bei einem abgelehnten oder weitergeleiteten Antrag.
rulebook-sets = { $a }: { $b }.
rulebook-invariant = Für jeden Datensatz { $a } gilt: { $b }.
rulebook-transition = von { $a } zu { $b }
rulebook-transitions = { $a } darf nur wechseln { $b }.

## Tables

rulebook-hit = { $a ->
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
rulebook-default = Passt keine, ist das Ergebnis { $a }.
rulebook-factor = Faktor
rulebook-band = Stufe
rulebook-points = Punkte
rulebook-otherwise = sonst

## Roles

rulebook-can = Darf beantragen: { $a }.
rulebook-acts-for = Darf handeln für: { $a }.
rulebook-sees-all = Sieht jeden Datensatz { $a }: { $b }.
rulebook-sees-own = Sieht die eigenen Datensätze { $a }: { $b }.
rulebook-sees-some = Sieht die Datensätze { $a }, die eine Bedingung erfüllen: { $b }.
rulebook-undeclared = ohne Deklaration
rulebook-every-field = alle Felder
rulebook-audits = Sieht alles, auch Vertrauliches.
rulebook-sees-proposers = Sieht, wer einen Antrag gestellt hat.
rulebook-reviews = Darf Entscheidungen überprüfen.
rulebook-overturns = Darf eine Ablehnung auch ohne Widerspruch abändern.
rulebook-second-reviewer = Eine berichtigte Angabe muss von einer zweiten Person geprüft werden.
rulebook-keep = Personenbezogene Werte werden mindestens { $a } aufbewahrt.
rulebook-erase = Personenbezogene Werte werden höchstens { $a } aufbewahrt, außer bei einer Löschsperre oder einem offenen Fall.
rulebook-reverses = Darf Entscheidungen aufheben.
rulebook-records = Darf Entscheidungen anderer Systeme festhalten.
rulebook-erases = Darf personenbezogene Daten löschen.
rulebook-adds-rules = Darf eine neue Version der Regeln protokollieren.
rulebook-dry-runs = Darf einen Antrag erproben, ohne dass er protokolliert wird.
