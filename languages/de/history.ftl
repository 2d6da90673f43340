## Small things in a history

only-recorded = nur festgehalten
hash-copy = { $a } kopieren
hash-copied = { $a }… kopiert
cascade-fails = erfüllt „{ $a }“ nicht
descendants-searched = { $n ->
    [one] Nur die nächste Entscheidung wurde durchsucht.
   *[other] Nur die nächsten { $count } Entscheidungen wurden durchsucht.
}
descendants-lacking = Was daraus folgte, lässt sich nicht zeigen. Technischer Grund: { $a }.
noted-with-it = Was die Quelle dazu vermerkt hat

## What if not?

if-link = Was wäre ohne sie? { $a } weglassen
if-question = Was wäre ohne { $a } geschehen?
if-method = Methode
if-replay = Die späteren neu entscheiden
if-refold = Ihre festgehaltenen Änderungen behalten
if-leave-out = Weglassen
if-folding = Wird berechnet…
if-in-part = Mit dem, was Ihnen vorliegt, lässt sich dies nur zum Teil ermitteln.
if-seen-same = Was Sie von diesem Datensatz sehen, wäre gleich.
if-same = Dieser Datensatz wäre gleich.
if-differs = Dieser Datensatz wäre anders.
if-none-decided = Nichts wurde neu entschieden, daher ändert sich kein Ergebnis.
if-none-seen = Kein Ergebnis, das Sie sehen können, würde sich ändern.
if-none-known = Kein Ergebnis, das sich neu entscheiden ließ, würde sich ändern.
if-flips = { $n ->
    [one] 1 Ergebnis würde sich ändern.
   *[other] { $count } Ergebnisse würden sich ändern.
}
if-masked = Ein späterer Eintrag hat einen weggelassenen Wert überschrieben und verdeckt den Unterschied. Lassen Sie die späteren neu entscheiden, um ihn zu sehen.
if-fallen = Was entfiele, jeweils unter seiner Ursache
if-actual = Was geschehen ist
if-other = Was geschehen wäre
if-flipped = Ergebnisse, die sich ändern
if-field-differs = anders
if-was = war
if-would-be = wäre
if-passes = Die Bedingung „{ $a }“ wäre nun erfüllt.
if-lifted = „{ $a }“ würde nicht mehr zur Ablehnung führen.
if-first-listed = Aufgeführt sind die ersten { $a } von { $b }.
if-undecided = { $n ->
    [one] 1 Entscheidung ließ sich mit dem, was Ihnen vorliegt, nicht ganz neu treffen. Diese Bedingungen gelten wie angegeben:
   *[other] { $count } Entscheidungen ließen sich mit dem, was Ihnen vorliegt, nicht ganz neu treffen. Diese Bedingungen gelten wie angegeben:
}
work-again = Erneut ausführen
work-cancel = Abbrechen
work-cancelled = Abgebrochen.
work-starting = Wird gestartet…
work-progress = Fortschritt
work-checked = Es wird neu entschieden. { $a } von { $b } Einträgen geprüft…
work-fetched = { $n ->
    [one] Es wird neu entschieden. 1 Eintrag geladen und geprüft…
   *[other] Es wird neu entschieden. { $count } Einträge geladen und geprüft…
}
work-fault = Ein Eintrag, von dem dies abhängt, stimmt nicht. Technischer Befund: { $a }.
work-not-found = Eine hier genannte Entscheidung existiert nicht oder ist nicht für Sie bestimmt.
work-unanswered = Es gibt keine Antwort. Technischer Grund: { $a }.
