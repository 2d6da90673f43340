## Outcomes

status = { $status ->
    [confirmed] Angenommen
    [rejected] Abgelehnt
    [referred] Weitergeleitet
    [reversed] Aufgehoben
   *[noted] Vermerkt
}
kind = { $kind ->
    [Reversal] Aufhebung
    [Appeal] Widerspruch
    [Review] Überprüfung
    [Message] Nachricht
    [Correction] Berichtigung
    [Erasure] Löschung
    [Domain] Neue Regeln
    [Confirmation] Externe Prüfung
   *[other] Eintrag
}
outcome = { $status ->
    [confirmed] Dieser Antrag wurde angenommen.
    [rejected] Dieser Antrag wurde abgelehnt.
    [referred] Dieser Antrag wurde einem Menschen zur Entscheidung vorgelegt.
    [reversed] Dieser Antrag wurde angenommen und später aufgehoben.
   *[noted] Dieses Ereignis wurde vermerkt. Es ist keine Entscheidung.
}
reversed-by = Die Aufhebung hat die Kennung { $id }.
doubt-reversal = Eine Aufhebung, die Ihnen nicht vollständig gezeigt wird, kann auch dies betreffen.
doubt-erasure = Laut diesem Eintrag war ein Wert gelöscht. Keine Löschung, die Ihnen gezeigt wird, belegt das.
doubt-change = Der Eintrag enthält eine weitere Änderung, die Ihnen nicht gezeigt wird. Ob sie diesen Datensatz betrifft, ist nicht geprüft.
cannot-be-undone = Die Entscheidung lässt sich nicht rückgängig machen.
waived = Bei der Überprüfung wurde auf die Bedingung „{ $name }“ verzichtet. Ihr Befund: { $reason }
rules-missing = Die angewandten Regeln liegen hier nicht vor.
automated = Regeln haben dies automatisch entschieden, ohne dass ein Mensch beteiligt war.
automated-referred = Regeln haben dies automatisch geprüft und die Entscheidung einem Menschen überlassen.
automated-after-review = Ein Mensch hat den ursprünglichen Antrag überprüft. Danach wurden die Regeln erneut angewandt.
review-open = Ein Mensch soll den Fall bis zum { $date } überprüfen.
review-settled = { $status ->
    [confirmed] Ein Mensch hat den Fall am { $date } überprüft und dem Antrag stattgegeben.
   *[rejected] Ein Mensch hat den Fall am { $date } überprüft und den Antrag abgelehnt.
}
review-decision = { $status ->
    [confirmed] Der Antrag wurde daraufhin neu entschieden und angenommen.
    [reversed] Der Antrag wurde daraufhin angenommen und später aufgehoben.
   *[other] Der Antrag wurde daraufhin neu entschieden und nicht angenommen.
}
controller = Verantwortlich für diese Entscheidung: { $name }.
controller-contact = Verantwortlich für diese Entscheidung: { $name } ({ $contact }).

## What was used

inputs = Angaben
inputs-not-shared = das System, das diese Entscheidung traf, hat sie für Ihre Rolle nicht freigegeben
inputs-need-shown-to = Wer eine Entscheidung einträgt, nennt im Feld „shownTo“ die Rollen, die sie sehen dürfen.
value-changed = { $label }: bisher { $from }, dann { $to }.
was = vorher { $a }
computed-from = von einem externen Modell berechnet aus: { $inputs }
protected = für Prüfzwecke gespeichert; keine Bedingung darf dies verwenden
lacks-withheld = Ihnen nicht offengelegt: { $labels }.
lacks-erased = Inzwischen gelöscht: { $labels }.
lacks-rules = { $n ->
    [one] Eine Regel ist vertraulich; eine Prüfstelle kann sie einsehen.
   *[other] { $count } Regeln sind vertraulich; eine Prüfstelle kann sie einsehen.
}
lacks-formulas = Die Formel ist vertraulich; eine Prüfstelle kann sie einsehen: { $labels }.
lacks-inputs = Wie angegeben übernommen, da Ihnen die Formel oder eine Eingabe fehlt: { $labels }.
lacks-ranking = Die Reihenfolge der Gründe für die Bewertung ist wie angegeben übernommen.
value-as-stated = wie angegeben
not-computed = nicht berechenbar
score-base = { $points } als Grundwert
score-factor = { $name }: { $points } von { $best }
applied-none = Keine Zeile der Tabelle „{ $table }“ traf zu.
applied-row = Zeile { $rows } der Tabelle „{ $table }“ traf zu.
applied-cells = Zeile { $rows } der Tabelle „{ $table }“ traf zu ({ $cells }).
applied-rows = Die Zeilen { $rows } der Tabelle „{ $table }“ trafen zu.
lacks-total = Ein aus anderen Datensätzen berechneter Wert wird Ihnen nicht angezeigt.

## Checks and stages

sentence = { $a }.
afterwards = Mit dieser Änderung gilt: { $a }.
secret-passed = Die Bedingung „{ $name }“ ist erfüllt. Ihre Regel ist vertraulich.
secret-failed = Die Bedingung „{ $name }“ ist nicht erfüllt. Ihre Regel ist vertraulich.
check-met = Die Bedingung „{ $name }“ ist erfüllt.
check-not-met = Die Bedingung „{ $name }“ ist nicht erfüllt.
check-undecided = Die Bedingung „{ $name }“ ließ sich nicht auswerten: { $cause }.
factor-lost = Der Faktor „{ $name }“ hat die Bewertung gesenkt.
check-unevaluated = Die Bedingung „{ $name }“ ließ sich nicht auswerten und gilt daher als nicht erfüllt: { $cause }.
cause-null = ein benötigter Wert fehlt
cause-overflow = ein Ergebnis ist zu groß
cause-zero = es wird durch null geteilt
cause-row = ein benötigter Datensatz existiert nicht
cause-type = ein Wert hat den falschen Typ
cause-no-match = ein Wert fällt in keine Stufe einer Punktetabelle
cause-overlap = mehrere Zeilen einer Tabelle treffen zu, obwohl nur eine zutreffen darf
cause-erased = die Ursache lässt sich nicht zeigen, weil ein Wert gelöscht ist
cause-hidden = die Ursache wird nicht offengelegt
stage-role = Die Rolle „{ $a }“ darf diesen Antrag nicht stellen.
stage-row-access = Ein im Antrag genannter Datensatz existiert nicht oder ist für die antragstellende Person nicht zugänglich.
stage-parent = Der Antrag hängt von einer früheren Entscheidung ab, die nicht gilt.
stage-review = Es gäbe nichts zu überprüfen, etwa weil der ursprüngliche Antrag bereits angenommen ist.
stage-grant = Es gibt keinen Datensatz „{ $a }“, der diesen Antrag abdeckt.
stage-grant-error = Die Suche nach einem passenden Datensatz „{ $a }“ ließ sich nicht auswerten.
stage-effect = Die Änderung ließ sich nicht berechnen: { $a }.
stage-unique-id = Die Kennung für den neuen Datensatz „{ $a }“ ist schon vergeben.
stage-references = Es bliebe ein Verweis auf einen Datensatz, der nicht existiert.
transition-passed = „{ $label }“ laut { $owner } ändert sich nicht auf unzulässige Weise.
transition-failed = „{ $label }“ laut { $owner } darf nicht von { $from } zu { $to } wechseln.
transition-hidden = „{ $label }“ laut { $owner } darf sich nicht auf diese Weise ändern.

## Recourse

change-up-to = bis zu { $value } als { $label }
change-at-least = mindestens { $value } als { $label }
change-number = { $value } als { $label }
change-other = { $value } als { $label }
recourse-passed = Mit { $changes } wäre der Antrag angenommen worden.
recourse-referred = Mit { $changes } hätte ein Mensch über den Antrag entschieden.
recourse-partial = Mit { $changes } wären mehr Bedingungen erfüllt gewesen, aber nicht alle.
recourse-unsure = Mit { $changes } wäre der Antrag möglicherweise angenommen worden.
recourse-scoring = Mit { $changes } wäre eine neue Bewertung nötig, denn ein externes Modell berechnet: { $scores }.
recourse-unresolved = Weiterhin nicht erfüllt: { $checks }.
recourse-not-rerun = Nicht erneut geprüft, weil Ihnen dafür nicht alles vorliegt: { $checks }.
recourse-by-server = Das ist eine Angabe des Servers: Sie wurde mit vertraulichen Regeln berechnet und ist daher nicht geprüft.
recourse-none = Es wurde kein anderer Wert gefunden, der geholfen hätte (gesucht für: { $labels }).
recourse-hidden = Ob ein anderer Wert ({ $labels }) geholfen hätte, lässt sich aus den Ihnen vorliegenden Angaben nicht ermitteln.

## Decisions of other systems

source-recorded = Dies wurde so festgehalten, wie ein anderes System es gemeldet hat. Hier wurden keine Regeln angewandt.
source-silent = Die Quelle hat keinen Grund angegeben.
source-code = Die Quelle nennt als Grund den Code „{ $name }“.
source-lacking = Die Gründe der Quelle: { $text }.
source-factor = Faktor { $rank }: { $text }
source-ranked = Die Faktoren sind danach geordnet, wie stark sie den Score des Modells zu diesem Ergebnis hin verschoben haben.
source-score = Score des Modells
source-weight = Gewicht von { $name }
source-model = Die Quelle nennt das Modell { $name }.
source-rules = Die Quelle nennt die Regelversion { $name }.
source-automated = { $how ->
    [solely] Laut Quelle war kein Mensch beteiligt.
    [assisted] Laut Quelle hat ein Mensch mit Hilfe eines Systems entschieden.
    [human] Laut Quelle hat ein Mensch entschieden.
    [erased] Die Angaben der Quelle dazu, wie sie entschieden hat, wurden gelöscht.
   *[other] Die Quelle sagt nicht, ob ein Mensch beteiligt war.
}

## Reversals, appeals, reviews and erasures

decision-named = die Entscheidung { $id }
decision-unnamed = eine Ihnen nicht offengelegte Entscheidung
reversal-confirmed = { $target } wurde aufgehoben.
reversal-rejected = Der Antrag, { $target } aufzuheben, wurde abgelehnt.
reversal-blocked = Damit fiele auch { $blocker }, die sich nicht rückgängig machen lässt.
reversal-not-standing = Diese Entscheidung gilt nicht: Sie wurde nie angenommen oder ist bereits aufgehoben.
reversal-instead = Aus der Überprüfung ging die neue Entscheidung { $id } hervor, die gilt. Heben Sie stattdessen diese auf.
reversal-erased = Eine spätere Entscheidung müsste mit einem gelöschten Wert neu getroffen werden.
reversal-role = Die Rolle der antragstellenden Person darf keine Entscheidungen aufheben.
reversal-invariant = Die Aufhebung nennt die Regel „{ $name }“ als verletzt.
fell-parent = Die Entscheidung { $id } fiel mit, weil sie von einer aufgehobenen Entscheidung abhing.
fell-row = Die Entscheidung { $id } fiel mit, weil ein benötigter Datensatz nicht mehr verfügbar war.
fell-check = Die Entscheidung { $id } fiel mit, weil sie die Bedingung „{ $name }“ nicht mehr erfüllte.
reason-given = Angegebener Grund: { $text }
statement-given = Stellungnahme: { $text }
appeal-made = Es wurde beantragt, dass ein Mensch { $target } überprüft.
review-made = { $status ->
    [confirmed] Ein Mensch hat { $target } überprüft und dem Antrag stattgegeben.
    [rejected] Ein Mensch hat { $target } überprüft und den Antrag abgelehnt.
   *[other] Ein Mensch hat { $target } überprüft.
}
erasure = { $n ->
    [0] Personenbezogene Daten wurden gelöscht.
    [one] Ein personenbezogener Wert wurde gelöscht.
   *[other] { $count } personenbezogene Werte wurden gelöscht.
}

## The steps that no author names

step-parent = vorherige Entscheidung
step-row-access = Zugriff auf den Datensatz
step-grant = Vorabfreigabe
step-role = Rolle
