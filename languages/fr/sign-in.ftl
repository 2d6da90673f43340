sign-in-provider = Se connecter avec le compte professionnel
sign-in-token = Utiliser plutôt un jeton
sign-out-failed = Votre session est toujours ouverte. Réessayez.
session-ended = Votre session a pris fin.
session-ended-next = Reconnectez-vous pour continuer.
