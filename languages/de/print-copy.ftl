## A person's copy

own-copy = Eine Kopie Ihrer Daten
own-copy-opening = Dies enthält das Protokoll zur Kennung { $user }, soweit die Regeln es dieser Person zeigen. Ausgelassen ist, was anderen gehört und was die Regeln zurückhalten; danach können Sie die verantwortliche Stelle fragen.
own-copy-empty = Das Protokoll enthält nichts, was der Kennung { $user } gezeigt wird.
own-copy-unsearched = { $n ->
    [one] Das Protokoll hat einen weiteren Bereich, den diese Kopie nicht umfasst.
   *[other] Das Protokoll hat { $count } weitere Bereiche, die diese Kopie nicht umfasst.
}
own-copy-held = Was { $name } gespeichert hat
