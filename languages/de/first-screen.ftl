# Beneath the first screen, until the forms and the details have come.
rest-loading = Der Rest dieser Seite wird geladen.
rest-failed = Der Rest dieser Seite wurde nicht geladen. Laden Sie die Seite neu.
