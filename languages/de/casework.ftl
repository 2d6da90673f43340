## Im Fall

case-message = { $writer ->
    [you] Sie haben eine Nachricht geschrieben.
    [reviewer] Die prüfende Person hat eine Nachricht geschrieben.
   *[party] Eine Nachricht wurde an die Prüfenden gesendet.
}
case-attached = Anhang: { $name } ({ $size } kB).
case-lodged = { $for ->
    [you] In Ihrem Namen wurde Widerspruch eingelegt.
   *[other] Im Namen einer anderen Person wurde Widerspruch eingelegt.
}
case-corrected = Die prüfende Person hat Angaben berichtigt, auf denen die Entscheidung beruhte.
case-corrected-value = { $how ->
    [supplied] { $label }: { $new }. Diese Angabe hatte gefehlt.
    [removed] { $label }: entfernt. Zuvor: { $old }.
    [hidden] { $label }: { $new }.
   *[changed] { $label }: { $new } statt { $old }.
}
case-proposed = { $fate ->
    [replaced] Die prüfende Person hat eine Berichtigung vorgeschlagen. Sie wurde durch eine spätere ersetzt und nie wirksam.
    [declined] Die prüfende Person hat eine Berichtigung vorgeschlagen. Sie wurde nicht angenommen und nie wirksam.
   *[waiting] Die prüfende Person hat eine Berichtigung vorgeschlagen. Sie gilt erst, wenn eine zweite Person sie bestätigt.
}
case-proposed-value = { $how ->
    [supplied] { $label }: Für die fehlende Angabe wurde { $new } vorgeschlagen.
    [removed] { $label }: Es wurde vorgeschlagen, { $old } zu entfernen.
    [hidden] { $label }, wie vorgeschlagen: { $new }.
   *[changed] { $label }: Vorgeschlagen wurde { $new } statt { $old }.
}
casework = { $kind ->
    [message] Eine Nachricht wurde geschrieben. Sie betrifft { $target }.
   *[correction] Die prüfende Person hat eine Berichtigung vorgeschlagen. Das betrifft { $target }.
}

## Schreiben

message-label = An die prüfende Person schreiben
message-hint = Nur Sie, die Prüfenden und die Prüfstelle können das lesen. Die Antwort erscheint auf dieser Seite.
message-send = Nachricht senden
message-files = Dateien anhängen, wenn Sie möchten
message-files-limit = Bis zu 3 Dateien mit je 2 MB, zusammen 4 MB.
message-files-refused = { $name } wurde nicht angehängt: Die Datei ist leer oder überschreitet die Grenze.
message-file-lost = { $name } ist nicht mehr angehängt, weil die Seite neu geladen wurde. Wählen Sie die Datei erneut aus, um sie zu senden.
message-file-remove = { $name } entfernen
message-too-late = In diesem Fall kann nichts mehr gesendet werden. Kopieren Sie Ihren Text und laden Sie die Seite neu, um den Stand zu sehen.
file-save = { $name } speichern
file-altered = Das ist nicht die protokollierte Datei. Sie wurde daher nicht gespeichert.
