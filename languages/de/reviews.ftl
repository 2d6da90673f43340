## Asking

ask = Von einem Menschen überprüfen lassen
give-view = Eigene Sicht mitteilen
statement = Warum soll dies noch einmal geprüft werden?
send = Zur Überprüfung senden
length = Bitte schreiben Sie ein paar Worte, höchstens { $count } Zeichen.
not-sent = Der Server war nicht erreichbar. Ihr Text ist noch da: Prüfen Sie die Verbindung und senden Sie ihn erneut.
expired-unsent = Dieser Link ist abgelaufen, daher wurde nichts gesendet. Kopieren Sie Ihren Text und bitten Sie um einen neuen Link.
refused = Das wurde nicht angenommen: { $why }.

## Where it stands

review = Überprüfung
due = Antwort bis { $date }
overdue = Überfällig seit { $date }
settled = Abgeschlossen
appeal = Widerspruch
referred = Die Regeln haben dies an einen Menschen weitergegeben.
receipt = Ihr Beleg: Der Widerspruch ist Eintrag { $count } des Protokolls.
original = Die ursprüngliche Entscheidung
open-it = Öffnen

## Settling

waives = Beim Stattgeben entfällt
cannot-waive = Kann nicht entfallen und wird erneut geprüft
outcome-only = Für diese Entscheidung werden keine Regeln erneut angewandt. Die Überprüfung hält nur Ihr Ergebnis fest.
own-proposal = Dies ist Ihr eigener Antrag, daher muss jemand anderes entscheiden.
would-pass = Laut Server wird der Antrag angenommen, wenn Sie jetzt stattgeben.
would-fail = Laut Server wird der Antrag auch dann abgelehnt, wenn Sie jetzt stattgeben. { $why }
no-forecast = Was ein Stattgeben bewirken würde, ist nicht bekannt: { $why }.
reason = Ihre Begründung
reason-hint = Die betroffene Person wird sie lesen. Eine Überprüfung lässt sich später nicht ändern.
confirm = Dem Antrag stattgeben
reject = Antrag ablehnen
back = Zurück zu den offenen Überprüfungen

## The queue

reviews = Überprüfungen
loading = Wird geladen …
sign-in = Melden Sie sich mit dem Token einer prüfenden Rolle an, um die offenen Fälle zu sehen.
not-a-reviewer = Ihre Rolle überprüft keine Entscheidungen.
read-only = Ihre Rolle kann diese Liste lesen, aber nichts entscheiden.
continue-as = Weiter als { $role }
none-waiting = Nichts ist offen. Widersprüche und Weiterleitungen erscheinen hier, die dringendsten zuerst.
look = Überprüfen
later = Später fällige Fälle
list-of = { $whose ->
    [me] Ihre Fälle
    [nobody] Nicht übernommen
   *[others] Fälle anderer Prüfender
}
list-empty = Diese Liste ist leer.
