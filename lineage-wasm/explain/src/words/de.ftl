## Values

yes = ja
no = nein
none = keine
unset = nicht angegeben
withheld = nicht offengelegt
erased = gelöscht
unavailable = nicht verfügbar
quoted = „{ $text }“
and = { $a } und { $b }
or = { $a } oder { $b }
named = { $a }: { $b }
months = Januar Februar März April Mai Juni Juli August September Oktober November Dezember
date = { $day }. { $month } { $year }
days = { $n ->
    [one] 1 Tag
   *[other] { $count } Tage
}
years = { $n ->
    [one] 1 Jahr
   *[other] { $count } Jahre
}
month-count = { $n ->
    [one] 1 Monat
   *[other] { $count } Monate
}
hours = { $n ->
    [one] 1 Stunde
   *[other] { $count } Stunden
}
minutes = { $n ->
    [one] 1 Minute
   *[other] { $count } Minuten
}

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
irreversible = Die Entscheidung lässt sich nicht rückgängig machen.
waived = Bei der Überprüfung wurde auf die Bedingung „{ $name }“ verzichtet. Ihr Befund: { $reason }
rules-missing = Die angewandten Regeln liegen hier nicht vor.
automated = Regeln haben dies automatisch entschieden, ohne dass ein Mensch beteiligt war.
automated-referred = Regeln haben dies automatisch geprüft und die Entscheidung einem Menschen überlassen.
automated-after-review = Ein Mensch hat den ursprünglichen Antrag überprüft. Danach wurden die Regeln erneut angewandt.
review-open = Ein Mensch soll den Fall bis zum { $date } überprüfen.
review-settled = { $status ->
    [confirmed] Ein Mensch hat den Fall am { $date } überprüft und dem Antrag zugestimmt.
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
removed = entfernt
cost = Kosten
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
lacks-total = Ein aus anderen Einträgen berechneter Wert wird Ihnen nicht angezeigt.

## Checks and stages

sentence = { $a }.
afterwards = Mit dieser Änderung gilt: { $a }.
secret-passed = Die Bedingung „{ $name }“ ist erfüllt. Ihre Regel ist vertraulich.
secret-failed = Die Bedingung „{ $name }“ ist nicht erfüllt. Ihre Regel ist vertraulich.
check-met = Die Bedingung „{ $name }“ ist erfüllt.
check-not-met = Die Bedingung „{ $name }“ ist nicht erfüllt.
check-undecided = Die Bedingung „{ $name }“ ließ sich nicht auswerten: { $cause }.
factor-lost = Der Faktor „{ $name }“ hat die Bewertung gesenkt.
check-error = Die Bedingung „{ $name }“ ließ sich nicht auswerten und gilt daher als nicht erfüllt: { $cause }.
cause-null = ein benötigter Wert fehlt
cause-overflow = ein Ergebnis ist zu groß
cause-zero = es wird durch null geteilt
cause-row = ein benötigter Eintrag existiert nicht
cause-type = ein Wert hat den falschen Typ
cause-no-match = ein Wert fällt in keine Stufe einer Punktetabelle
cause-overlap = mehrere Zeilen einer Tabelle treffen zu, obwohl nur eine zutreffen darf
cause-erased = die Ursache lässt sich nicht zeigen, weil ein Wert gelöscht ist
cause-hidden = die Ursache wird nicht offengelegt
stage-role = Die Rolle „{ $a }“ darf diesen Antrag nicht stellen.
stage-row-access = Ein im Antrag genannter Eintrag existiert nicht oder ist für die antragstellende Person nicht zugänglich.
stage-parent = Der Antrag hängt von einer früheren Entscheidung ab, die nicht gilt.
stage-review = Der ursprüngliche Antrag ist bereits angenommen.
stage-grant = Es gibt keinen Eintrag „{ $a }“, der diesen Antrag abdeckt.
stage-grant-error = Die Suche nach einem passenden Eintrag „{ $a }“ ließ sich nicht auswerten.
stage-effect = Die Änderung ließ sich nicht berechnen: { $a }.
stage-unique-id = Die Kennung für den neuen Eintrag „{ $a }“ ist schon vergeben.
stage-references = Es bliebe ein Verweis auf einen Eintrag, der nicht existiert.
transition-passed = „{ $label }“ laut { $owner } ändert sich nicht auf unzulässige Weise.
transition-failed = „{ $label }“ laut { $owner } darf nicht von { $from } zu { $to } wechseln.
transition-hidden = „{ $label }“ laut { $owner } darf sich nicht auf diese Weise ändern.

## Clauses of a rule

set = { $is ->
    [yes] { $a } ist angegeben
   *[no] { $a } ist nicht angegeben
}
equal = { $is ->
    [yes] { $a } ist { $b }
   *[no] { $a } ist nicht { $b }
}
among = { $is ->
    [yes] { $a } gehört zu { $b }
   *[no] { $a } gehört nicht zu { $b }
}
less = { $is ->
    [yes] { $a } ist kleiner als { $b }
   *[no] { $a } ist mindestens { $b }
}
more = { $is ->
    [yes] { $a } ist größer als { $b }
   *[no] { $a } ist nicht größer als { $b }
}
earlier = { $is ->
    [yes] { $a } ist früher als { $b }
   *[no] { $a } ist nicht früher als { $b }
}
later = { $is ->
    [yes] { $a } ist später als { $b }
   *[no] { $a } ist nicht später als { $b }
}
contains = { $is ->
    [yes] { $a } enthält { $b }
   *[no] { $a } enthält nicht { $b }
}
starts-with = { $is ->
    [yes] { $a } beginnt mit { $b }
   *[no] { $a } beginnt nicht mit { $b }
}
ends-with = { $is ->
    [yes] { $a } endet auf { $b }
   *[no] { $a } endet nicht auf { $b }
}
matches = { $is ->
    [yes] { $a } hat die Form { $b }
   *[no] { $a } hat nicht die Form { $b }
}
exists = { $is ->
    [yes] es gibt { $a }
   *[no] es gibt keine { $a }
}
marked = { $is ->
    [yes] „{ $b }“ trifft laut { $a } zu
   *[no] „{ $b }“ trifft laut { $a } nicht zu
}
holds = { $is ->
    [yes] „{ $a }“ trifft zu
   *[no] „{ $a }“ trifft nicht zu
}
constant = { $is ->
    [yes] die Regel lässt dies immer zu
   *[no] die Regel lässt dies nie zu
}

## Phrases of a rule. German has no articles before labels, whose gender is not known.

with-value = { $a } ({ $b })
with-result = { $a }, also { $b },
request = Antrag
decision = dem Entscheidungszeitpunkt
parameter = „{ $label }“
field = „{ $label }“ laut { $owner }
its-field = „{ $label }“
this-row = „{ $owner }“ dieses Antrags
row-id = die Kennung des Eintrags
me-id = die antragstellende Person
me-role = die Rolle der antragstellenden Person
now = der Entscheidungszeitpunkt
today = Tagesbeginn
decision-date = Entscheidungsdatum
member = „{ $a }“ aus { $b }
plus = { $a } plus { $b }
minus = { $a } minus { $b }
times = { $a } mal { $b }
divided = { $a } geteilt durch { $b }
power = { $a } hoch { $b }
mod = der Rest von { $a } geteilt durch { $b }
negated = minus { $a }
after = { $b } nach { $a }
before = { $b } vor { $a }
between = die Zeit seit { $b } bis { $a }
round = { $a } gerundet auf { $b } Stellen
round-half-up = { $a } kaufmännisch gerundet auf { $b } Stellen
floor = { $a } abgerundet
ceiling = { $a } aufgerundet
least = das Minimum von { $a }
greatest = das Maximum von { $a }
years-between = die Zahl der vollen Jahre von { $a } bis { $b }
months-between = die Zahl der vollen Monate von { $a } bis { $b }
days-between = die Zahl der Tage von { $a } bis { $b }
year = das Jahr von { $a }
month = der Monat von { $a }
day = der Tag im Monat von { $a }
weekday = der Wochentag, ab Montag gezählt, von { $a }
as-date = { $a } als Datum
lower = { $a } in Kleinbuchstaben
upper = { $a } in Großbuchstaben
trim = { $a } ohne Leerzeichen am Rand
table = Ergebnis der Tabelle „{ $name }“ für { $a }
table-rows = { $n ->
    [0] Ergebnis der Tabelle „{ $name }“ ohne passende Zeile für { $a }
    [one] Zeile { $rows } der Tabelle „{ $name }“ für { $a }
   *[other] Ergebnis der Zeilen { $rows } der Tabelle „{ $name }“ für { $a }
}
abs = der Absolutbetrag von { $a }
len = die Länge von { $a }
concat = der Text aus { $a }
coalesce = der erste angegebene Wert von { $a }
if = [{ $a }, wenn gilt: { $test }; sonst { $b }]
whether = [die Aussage: { $a }]
rows = Einträge „{ $a }“
rows-matching = passenden Einträge „{ $a }“
rows-where = Einträge „{ $a }“ [für die gilt: { $b }]
count = die Anzahl der { $a }
sum = die Summe von „{ $b }“ der { $a }
min = das Minimum von „{ $b }“ der { $a }
max = das Maximum von „{ $b }“ der { $a }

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
recourse-none = Für { $labels } wurde kein anderer Wert gefunden, der geholfen hätte.
recourse-hidden = Ob ein anderer Wert für { $labels } geholfen hätte, lässt sich aus den Ihnen vorliegenden Angaben nicht ermitteln.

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
reversal-erased = Eine spätere Entscheidung müsste mit einem gelöschten Wert neu getroffen werden.
reversal-role = Die Rolle der antragstellenden Person darf keine Entscheidungen aufheben.
reversal-invariant = Die Aufhebung nennt die Regel „{ $name }“ als verletzt.
fell-parent = Die Entscheidung { $id } fiel mit, weil sie von einer aufgehobenen Entscheidung abhing.
fell-row = Die Entscheidung { $id } fiel mit, weil ein benötigter Eintrag nicht mehr verfügbar war.
fell-check = Die Entscheidung { $id } fiel mit, weil sie die Bedingung „{ $name }“ nicht mehr erfüllte.
reason-given = Angegebener Grund: { $text }
statement-given = Stellungnahme: { $text }
appeal = Es wurde beantragt, dass ein Mensch { $target } überprüft.
review = { $status ->
    [confirmed] Ein Mensch hat { $target } überprüft und dem Antrag zugestimmt.
    [rejected] Ein Mensch hat { $target } überprüft und den Antrag abgelehnt.
   *[other] Ein Mensch hat { $target } überprüft.
}
erasure = { $n ->
    [0] Personenbezogene Daten wurden gelöscht.
    [one] Ein personenbezogener Wert wurde gelöscht.
   *[other] { $count } personenbezogene Werte wurden gelöscht.
}
