sign-in-provider = Mit dem Firmenkonto anmelden
sign-in-token = Stattdessen ein Token verwenden
sign-out-failed = Sie sind noch angemeldet. Versuchen Sie es erneut.
