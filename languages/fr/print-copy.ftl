## A person's copy

own-copy = Une copie de vos données
own-copy-opening = Voici ce que le journal contient sur l’utilisateur { $user }, dans la mesure où les règles le lui montrent. Sont omis ce qui appartient à d’autres personnes et ce que les règles ne divulguent pas ; vous pouvez interroger le responsable à ce sujet.
own-copy-empty = Le journal ne contient rien qui soit montré à l’utilisateur { $user }.
own-copy-unsearched = { $n ->
    [one] Le journal comporte un autre domaine, que cette copie ne couvre pas.
   *[other] Le journal comporte { $count } autres domaines, que cette copie ne couvre pas.
}
own-copy-held = Ce que conserve { $name }
