witnessed-by = Bezeugt von { $name } am { $time }.
witnesses-of-operator = Wer die Zeugen sind, gibt der Betreiber an.
not-yet-witnessed = Noch nicht von Dritten bezeugt.
log-restored = { $n ->
    [one] Diese Einträge wurden am { $a } aus einer Sicherung wiederhergestellt. 1 Eintrag ging verloren.
   *[other] Diese Einträge wurden am { $a } aus einer Sicherung wiederhergestellt. { $count } Einträge gingen verloren.
}
key-unconfirmed = Der Schlüssel wurde gewechselt; dieser Wechsel ist unbestätigt.
key-retired = Mit einem Schlüssel signiert, der inzwischen abgelöst wurde.
key-former-origin = Das Protokoll trägt inzwischen einen neuen Namen. Bei einer Wiederherstellung können diese Einträge verloren gegangen sein.
link-restored = Ein Link, der nach dieser Sicherung erstellt wurde, lässt sich nicht mehr öffnen, und was er zeigte, kann verloren sein. Bewahren Sie Ihren Link auf und fragen Sie den Absender.
