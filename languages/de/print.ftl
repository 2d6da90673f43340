## Titles

lineage = Nachweis der Entscheidungen
gdpr-22 = Auskunft über automatisierte Entscheidungen
adverse-action = Begründung der Ablehnung
controls = Kontrollbericht
page = Seite { $page } von { $pages }
missing-glyph = Ein Zeichen, das in der Schrift fehlt, steht mit seiner Unicode-Nummer in eckigen Klammern.

## Where it came from

about = Über dieses Dokument
domain = Bereich
filter = Filter
profile = Profil
filter-none = keiner: alles, was die lesende Person sieht
zone = Zeitzone
zone-value = Zeiten in UTC. Die Regeln zählen Tage in { $zone }.
rows = Zeilen
rows-more = unvollständig: weitere folgen mit after={ $after }
checkpoint = Checkpoint
checkpoint-value = { $n ->
    [one] { $origin }, 1 Eintrag, Wurzel { $root }
   *[other] { $origin }, { $count } Einträge, Wurzel { $root }
}
reader = Erstellt für
operator = Betreiber, mit vollem Einblick
reader-role = { $role }
reader-value = { $user }, als { $role }
print-unchecked = Dieses Dokument hat der Server des Betreibers erstellt; für sich allein beweist es nichts. Um die Einträge zu prüfen, öffnen Sie ihre Seite im Browser oder laden Sie die Nachweisdatei herunter und führen Sie lineage verify aus.
empty = Keine Entscheidung passt.
nothing = Keine.
unstated = nicht angegeben

## Decisions

by = von { $who }
place = { $id }, Protokolleintrag { $entry }
print-record = Hashwert { $digest }
print-state = Aktueller Stand
print-no-row = Der Datensatz existiert nicht.
print-computed = Berechnete Werte
tables = Angewandte Tabellen
print-used = Verwendete Daten
print-changed = Änderungen
print-withheld = Was nicht gezeigt wird
logic-failed = Die Logik: was nicht erfüllt war
logic-passed = Die Logik: was erfüllt war
recourse = Was das Ergebnis geändert hätte
consequences = Folgen
no-change = Es wurde nichts geändert.
no-change-stated = Die Quelle hat keine Änderung gemeldet.
contest = Wie Sie eine Entscheidung anfechten
contest-by-form = Sie können verlangen, dass ein Mensch eine Entscheidung überprüft, und Ihre Sicht darlegen. Nutzen Sie das Formular auf der Seite der Entscheidung oder schreiben Sie an die verantwortliche Stelle. Sie können sich auch bei einer Datenschutzbehörde beschweren.
contest-in-writing = Wenn Sie nicht einverstanden sind oder etwas ergänzen möchten, schreiben Sie an die verantwortliche Stelle. Sie können sich auch bei einer Datenschutzbehörde beschweren.
gdpr-22-limits = Diese Auskunft betrifft die Entscheidungen in diesem Protokoll. Zwecke, Empfänger und Speicherdauer Ihrer Daten nennt sie nicht; danach können Sie gesondert fragen.
principal-reasons = Hauptgründe
other-reasons = Weitere nicht erfüllte Bedingungen
creditor = Wer entschieden hat
name = Verantwortlich
contact = Kontakt
address = Anschrift
no-controller = Die Regeln nennen keine verantwortliche Stelle.
adverse-action-limits = Die Gründe stehen in der Reihenfolge, in der die Regeln sie geprüft haben. Dieses Dokument nennt nur die Entscheidung und ihre Gründe. Eine Mitteilung nach der US-Regulation B braucht außerdem den Hinweis nach dem Equal Credit Opportunity Act, Name und Anschrift der Bundesbehörde sowie Angaben zu einer etwaigen Kreditauskunft.

## What-ifs

print-what-if = Was geschehen wäre
what-if-replay = Ohne { $without }; jede spätere Entscheidung wurde neu getroffen.
what-if-refold = Ohne { $without }; jede andere Änderung bleibt wie protokolliert.
what-if-masked = Eine spätere Änderung hat einen Teil des Unterschieds überschrieben.
state-otherwise = Der Stand, der sich ergeben hätte
flipped = Entscheidungen mit anderem Ergebnis
undecided = Mangels eines Werts nicht vollständig neu entschieden

## Controls

outcomes = Ergebnisse
overrides = Eingriffe: Überprüfungen und Aufhebungen
rule-changes = Änderungen der Regeln
sample = Stichprobe
approvals = Wer beantragt und wer entschieden hat
id = Kennung
print-entry = Eintrag
print-time = Zeit
who = Wer
what = Was
digest = Hashwert
request = Antrag
print-outcome = Ergebnis
print-proposer = Beantragt von
approver = Entschieden von
approver-rules = Regeln
approver-grant = Regeln, mit Vorabfreigabe { $id }
approver-review = Regeln, nach Überprüfung von { $id }
approver-source = Anderes System
approver-none = Keine zweite Person
approver-then = { $first }; überprüft von { $who }
rules-first = Die erste Fassung von { $domain }.
rules-changed = Geändert: { $names }.
rules-same = Keine Änderung außerhalb vertraulicher Regeln.
rules-reason = Grund: { $reason }
sample-how = { $count } von { $of }, gezogen nach den Hashwerten der Einträge. Eine Abfrage mit sample=25 und demselben Filter zieht sie erneut, sofern diese Liste vollständig ist; mit seed erhalten Sie eine eigene Ziehung.
controls-limits = Wer eine Entscheidung beantragt hat und wann, beruht auf den Angaben des Betreibers.

## What a screen reader says for the logo

logo = Logo
logo-of = Logo von { $name }
