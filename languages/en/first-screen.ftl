# Beneath the first screen, until the forms and the details have come.
rest-loading = The rest of this page is loading.
rest-failed = The rest of this page did not load. Reload it to try again.
