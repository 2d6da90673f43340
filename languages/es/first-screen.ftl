# Beneath the first screen, until the forms and the details have come.
rest-loading = Se está cargando el resto de esta página.
rest-failed = El resto de esta página no se ha cargado. Vuelva a cargarla.
