# Beneath the first screen, until the forms and the details have come.
rest-loading = Le reste de cette page est en cours de chargement.
rest-failed = Le reste de cette page ne s’est pas chargé. Rechargez-la.
