## How it stands now

now-word = { $state ->
    [underReview] In Überprüfung
    [overturned] Nach Überprüfung angenommen
    [foundFor] Nach Überprüfung erfolgreich
   *[other] Nach Überprüfung abgelehnt
}
now-under-review = { $status ->
    [referred] Über diesen Antrag entscheidet ein Mensch. Die Antwort ist bis zum { $date } fällig.
    [rejected] Dieser Antrag wurde abgelehnt und wird von einem Menschen überprüft. Die Antwort ist bis zum { $date } fällig.
    [confirmed] Dieser Antrag ist angenommen und wird von einem Menschen überprüft. Die Antwort ist bis zum { $date } fällig.
    [reversed] Diese Entscheidung wurde aufgehoben und wird von einem Menschen überprüft. Die Antwort ist bis zum { $date } fällig.
   *[other] Dies wird von einem Menschen überprüft. Die Antwort ist bis zum { $date } fällig.
}
now-upheld = { $status ->
    [rejected] Ein Mensch hat diesen Antrag überprüft. Er bleibt abgelehnt.
   *[other] Ein Mensch hat diesen Antrag überprüft und abgelehnt.
}
now-overturned = Ein Mensch hat diesen Antrag überprüft. Er ist jetzt angenommen.
now-refused-again = Ein Mensch hat diesen Antrag überprüft und neu entscheiden lassen. Er wurde abgelehnt.
now-found-for = Ein Mensch hat dies überprüft und dem Antrag stattgegeben.
now-found-for-unseen = Ein Mensch hat dies überprüft und dem Antrag stattgegeben. Die darauf folgende Entscheidung wird Ihnen nicht angezeigt.
now-reviewed = Ein Mensch hat dies überprüft.
now-reversed-after-review = Dieser Antrag wurde nach einer Überprüfung angenommen. Das wurde später aufgehoben und gilt nicht mehr.
now-at-first = { $status ->
    [rejected] Zunächst wurde er abgelehnt.
    [referred] Zunächst wurde er an einen Menschen weitergegeben.
    [confirmed] Zunächst wurde er angenommen.
   *[other] Zunächst wurde er nur vermerkt.
}
now-step = { $step ->
    [appeal] Widerspruch eingelegt
    [confirm] Erfolgreich
    [reject] Erfolglos
    [again] Neu entschieden
   *[other] Überprüft
}
now-step-again = Ein Mensch hat die Entscheidung { $id } überprüft und neu entscheiden lassen.
review-settled-again = Ein Mensch hat dies am { $date } überprüft und neu entscheiden lassen.

## The case, in order

case = Der bisherige Verlauf
case-decided = { $status ->
    [confirmed] Der Antrag wurde angenommen.
    [rejected] Der Antrag wurde abgelehnt.
    [referred] Der Antrag wurde an einen Menschen weitergegeben.
   *[other] Der Vorgang wurde vermerkt.
}
case-appealed-own = Sie haben Widerspruch eingelegt.
case-appealed = Es wurde Widerspruch eingelegt.
case-reviewed = { $found ->
    [confirm] Ein Mensch hat den Antrag überprüft und ihm stattgegeben.
    [reject] Ein Mensch hat den Antrag überprüft und ihm nicht stattgegeben.
    [again] Ein Mensch hat den Antrag überprüft und neu entscheiden lassen.
   *[other] Ein Mensch hat den Antrag überprüft.
}
case-decided-again = { $status ->
    [confirmed] Der Antrag wurde neu entschieden und angenommen.
   *[other] Der Antrag wurde neu entschieden und abgelehnt.
}
case-reversed = Die Entscheidung wurde aufgehoben.
case-words-lacking = { $gap ->
    [erased] Der Text wurde gelöscht.
   *[other] Der Text wird Ihnen nicht angezeigt.
}
case-receipt = Ihr Beleg
case-see-decision = Diese Entscheidung ansehen
case-see-first = Die erste Entscheidung und ihre Überprüfung ansehen
changed-and-undone = Was geändert und später aufgehoben wurde

## The customer’s page

appeal-hint = Die Antwort erscheint auf dieser Seite. Ihren Text sehen nur Sie, die Prüfenden und die Prüfstelle.
appeal-link-dead = Dieser Link gilt nicht mehr, daher wurde nichts gesendet. Kopieren Sie Ihren Text und bitten Sie den Absender um einen neuen Link.
appeal-too-late = Ein Widerspruch ist hier nicht mehr möglich, daher wurde nichts gesendet. Kopieren Sie Ihren Text und laden Sie die Seite neu, um den Stand zu sehen.
appeal-not-taken = Das Senden hat nicht geklappt. Ihr Text ist noch da: Versuchen Sie es später erneut oder senden Sie ihn an die verantwortliche Stelle.
appeal-cancel = Abbrechen
unsent = Der Stand hat sich geändert, daher wurde dieser Text nicht gesendet. Sie können ihn noch kopieren.
unsent-kept = Dieser Text wurde nicht gesendet. Er bleibt in diesem Tab erhalten, und Sie können ihn kopieren.
unsent-discard = Text verwerfen
back-to-history = Zurück zum Verlauf
load-older = Ältere Einträge laden und prüfen
questions-to = Fragen? Wenden Sie sich an
checked-quietly = Diese Seite beruht auf einer signierten Aufzeichnung, die Ihr Browser geprüft hat.
nothing-newer = Nichts Neueres bis { $a }.
checked-not-newer = Ob seitdem etwas geschehen ist, hat er nicht geprüft.

## Links

link-works-until = Dieser Link gilt bis zum { $date }.
link-ends-before-answer = Dieser Link gilt bis zum { $date }, und die Antwort kann später kommen. Bitten Sie den Absender dann um einen neuen.
link-cut-short = Dieser Link ist unvollständig.
link-cut-short-next = Vielleicht ging beim Kopieren ein Teil verloren. Öffnen Sie ihn direkt aus der Nachricht, die Sie erhalten haben, oder bitten Sie den Absender um einen neuen.
link-dead = Dieser Link gilt nicht mehr.
link-dead-next = Bitten Sie den Absender um einen neuen.
link-needed = Diese Seite öffnet sich nur über Ihren persönlichen Link.
link-needed-next = Öffnen Sie den ganzen Link aus der Nachricht, die Sie erhalten haben, oder bitten Sie den Absender um einen neuen.
link-for-staff = Anmeldung für Mitarbeitende
token-unknown = Dieses Token wurde nicht akzeptiert.
token-unknown-next = Es ist vielleicht falsch eingegeben oder wurde widerrufen. Geben Sie es erneut ein.

## All that a link reaches

own-decisions = Ihre Entscheidungen
own-none = Es gibt noch keine Entscheidungen über Sie.
own-older = Ältere Entscheidungen
state-now = Aktueller Stand
