cut-off = Pas de connexion. Ce que vous voyez n’est peut-être plus à jour. L’affichage se mettra à jour de lui-même au retour de la connexion.
