sign-in-provider = Mit dem Firmenkonto anmelden
sign-in-token = Stattdessen ein Token verwenden
sign-out-failed = Sie sind noch angemeldet. Versuchen Sie es erneut.
session-ended = Ihre Sitzung ist beendet.
session-ended-next = Melden Sie sich erneut an, um fortzufahren.
