## The verdict

checking = Die Einträge werden geladen und in diesem Browser geprüft…
verified = Der Nachweis stimmt.
each-verified = Jeder Eintrag stimmt.
unchecked = Nicht geprüft.
checked = { $n ->
    [one] 1 Eintrag in diesem Browser geprüft, Stand: Eintrag { $a }.
   *[other] { $count } Einträge in diesem Browser geprüft, Stand: Eintrag { $a }.
}
replayed = Regeln nachgerechnet.
replayed-shown = Regeln nachgerechnet, soweit Ihnen die Werte vorliegen.
replayed-partly = Regeln nachgerechnet, außer bei Entscheidungen anderer Systeme.
recorded = Von einem anderen System entschieden und hier nur festgehalten.
newer-unchecked = Nicht auf neuere Einträge geprüft.
key-given = Schlüssel vorgegeben.
key-first-seen = Schlüssel hier erstmals gesehen.
list-is-said = Welche Einträge zu einer Liste gehören, gibt der Server an.
verdict-limits = Wer eine Entscheidung beantragt hat und wann, gibt der Betreiber an. Diese Seite ist Code des Betreibers, sofern Sie App und Schlüssel nicht anderswo bezogen haben.
claim = { $a ->
    [Intact] Unverändert
    [Logged] Protokolliert
    [NoGaps] Lückenlos
    [Complete] Vollständig
    [NotRewritten] Nicht umgeschrieben
    [Replayed] Nachgerechnet
    [NothingNewer] Nichts Neueres
    [Witnessed] Bezeugt
   *[ConfirmedOutside] Extern bestätigt
}
holds = Trifft zu
fails = Trifft nicht zu
not-checked = Nicht geprüft

## When there is nothing to show

failed = Dieser Nachweis stimmt nicht.
failed-next = Nichts davon wird als Tatsache gezeigt. Bewahren Sie diese Adresse auf und informieren Sie den Betreiber. Technischer Befund: { $a }.
offline = Der Server ist nicht erreichbar. Prüfen Sie Ihre Verbindung und versuchen Sie es erneut.
expired = Dieser Link ist abgelaufen.
expired-next = Bitten Sie den Absender um einen neuen.
needs-token = Dafür ist ein gültiges Token nötig. Öffnen Sie den Link, den Sie erhalten haben, oder melden Sie sich an.
not-found = Nichts anzuzeigen.
not-found-next = Dies existiert nicht oder ist nicht für Sie bestimmt. Prüfen Sie die Adresse.
other-trouble = Dies ließ sich nicht anzeigen. Falls es wieder vorkommt, informieren Sie den Absender. Technischer Grund: { $a }.
try-again = Erneut versuchen
skip = Zum Inhalt springen
sign-out = Abmelden

## A row

state = Stand bei Eintrag { $a }
history = Verlauf, Neuestes zuerst
no-fields = Es gibt keine Felder zu zeigen.
no-row = Diesen Datensatz gibt es nicht: Er wurde entfernt oder nie angelegt.

## A decision

decision = Entscheidung { $a }
what-if = Was wäre ohne sie?
onward = Warum, und was möglich ist
computed = Was berechnet wurde
used = Was verwendet wurde
changed = Was sich geändert hat
withheld = Was nicht offengelegt wird
answers = Wer dafür verantwortlich ist
details = Bedingungen, Änderungen und Nachweis
asked = Was beantragt wurde
parameters = Angaben
checks = Bedingungen
source = Angaben der Quelle
changes = Änderungen
proof = Nachweis
removed = entfernt
proposer = Beantragt von
caller = Gesendet von
parent = Folgt auf
concerns = Betrifft
blocker = Verhindert durch
reversal = Aufgehoben durch
irreversible = Unumkehrbar
cost = Kosten
logged = Protokolliert
entry = Eintrag { $a }
record = Hashwert
rules = Regeln
walk = In der Workbench öffnen
no-grant = Keine Vorabfreigabe deckte dies ab.
under-grant = Mit der Vorabfreigabe
check-waived = Erlassen
check-passed = Erfüllt
check-error = Fehler
check-failed = Nicht erfüllt
rule-withheld = Die Regel wird nicht offengelegt.
rule-error = Technischer Fehler: { $a }.
as-stated = Sie nutzt einen Wert, der Ihnen nicht vorliegt; das Ergebnis ist daher eine Angabe des Servers.
contributors = Was gezählt wurde
limit-counted = Bisher: { $a }
limit-asked = Dieser Antrag: { $a }
limit-cap = Grenze: { $a }
cascade = Was mit aufgehoben wurde
cascade-invariant = Aufgehoben wegen der Regel „{ $a }“
cascade-inferred = Was daraus folgte. Aus Verweisen abgeleitet: Die Quelle hat keine Kaskade festgehalten.

## Copies to keep

copy = Kopie speichern
copy-pdf = PDF herunterladen
copy-html = Webseite (HTML)
copy-csv = Tabelle (CSV)
copy-reasons = Begründung
copy-logic = Wie entschieden wurde
copy-controls = Kontrollbericht
copy-evidence = Nachweisdatei
copy-note = Diese Kopien erstellt der Server; dieser Browser prüft sie nicht. Die Nachweisdatei lässt sich auf der Seite „Audit“ prüfen.
copy-making = Wird erstellt…
copy-saved = Als { $a } an Ihre Downloads übergeben.
copy-unsaved = Dieser Browser konnte die Datei nicht speichern.
copy-failed = Der Abruf ist fehlgeschlagen: { $a }.
