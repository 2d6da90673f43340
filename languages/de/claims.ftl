## What each claim's result means. The checker's own finding is in English, and more exact.

claim-holds = { $a ->
    [Intact] Der Inhalt jedes Eintrags passt zu seinem Hashwert.
    [Logged] Jeder Eintrag steht nachweislich im signierten Protokoll.
    [NoGaps] Zwischen den gezeigten Einträgen fehlt keiner.
    [Complete] Sie haben alle Teile erhalten, die Ihrer Rolle zustehen. Welche Rolle und welche Regeln gelten, gibt der Server an.
    [NotRewritten] Das Protokoll setzt das zuvor gesehene fort.
    [Replayed] Die protokollierten Regeln ergeben beim Nachrechnen dasselbe. Die gelesenen Werte, nicht Offengelegtes oder Gelöschtes, Aufhebungen, Entscheidungen anderer Systeme und welche Regeln galten, sind wie angegeben übernommen.
    [NothingNewer] Laut dem signierten Index des Protokolls folgte auf diese Einträge nichts.
    [Witnessed] Zeugen haben das Protokoll gegengezeichnet.
   *[ConfirmedOutside] Eine Prüfung außerhalb des Protokolls bestätigt es.
}
claim-not-checked = { $a ->
    [Intact] Ob die Einträge verändert wurden, ließ sich nicht prüfen.
    [Logged] Ob die Einträge im signierten Protokoll stehen, ließ sich nicht prüfen.
    [NoGaps] Ob zwischen den gezeigten Einträgen einer fehlt, wurde nicht geprüft.
    [Complete] Ob Sie alle Teile erhalten haben, die Ihnen zustehen, wurde nicht geprüft.
    [NotRewritten] Das Protokoll wurde mit keinem früheren Stand verglichen.
    [Replayed] Das Ergebnis wurde nicht durch Nachrechnen bestätigt.
    [NothingNewer] Ob auf diese Einträge etwas folgte, wurde nicht geprüft.
    [Witnessed] Eine Gegenzeichnung durch Zeugen wurde nicht bestätigt.
   *[ConfirmedOutside] Ein Eintrag kann unverändert und dennoch falsch sein. Außerhalb des Protokolls wurde nichts geprüft.
}
claim-fails = { $a ->
    [Intact] Der Inhalt eines Eintrags passt nicht zu seinem Hashwert.
    [Logged] Der Nachweis, dass ein Eintrag im signierten Protokoll steht, schlägt fehl.
    [NoGaps] Ein Eintrag fehlt oder steht an falscher Stelle.
    [Complete] Etwas, das Ihnen zusteht, wurde nicht gesendet.
    [NotRewritten] Das Protokoll setzt das zuvor gesehene nicht fort.
    [Replayed] Die Regeln ergeben beim Nachrechnen nicht, was protokolliert wurde.
    [NothingNewer] Das Gesendete passt nicht zum Index des Protokolls; Neueres wurde womöglich weggelassen.
    [Witnessed] Die Signaturen der Zeugen stützen dieses Protokoll nicht.
   *[ConfirmedOutside] Eine Prüfung außerhalb des Protokolls widerspricht dem.
}
claim-key = { $a ->
    [given] Der Schlüssel ist der von Ihnen vorgegebene.
   *[other] Der Schlüssel stammt aus derselben Quelle wie die Einträge.
}
claim-as-of = Stand: { $a }.
claim-at-entry = Eintrag { $entry }: { $reason }

## Other things that can go wrong

server-busy = Der Server kann gerade nicht antworten. Versuchen Sie es gleich noch einmal. Technischer Grund: { $a }.
not-allowed = Ihr Zugang umfasst dies nicht. Fragen Sie die Stelle, von der Sie ihn haben. Technischer Grund: { $a }.
hint-origin = Falls { $server } die richtige Adresse ist und läuft, lässt der Server diese Website womöglich nicht zu. Sein Betreiber kann ergänzen: --allow-origin { $site }
hint-other-server = { $a } hat nicht wie ein Lineage-Server geantwortet.
hint-server-says = Der Server meldet: { $a }.
other-log = Dieser Browser kennt unter dieser Adresse ein anderes Protokoll. Wenn Sie wissen, dass es absichtlich ersetzt wurde, etwa bei einer neuen Demo, können Sie das alte verwerfen. Damit geht Ihr Nachweis der Änderung verloren.
other-log-forget = Früheres Protokoll verwerfen
receipt-unchecked = Diese Seite prüft den Beleg des Links nicht. Das tut die Seite seines Datensatzes oder seiner Entscheidung.
no-such-page = Diese Seite gibt es nicht
no-such-page-next = Prüfen Sie die Adresse.
go-to-start = Zur Startseite

## Before the checker has started. Scripts show these, so they hold no variable.

checker-loading = Die Prüfung wird geladen…
checker-failed = Die Prüfung ließ sich nicht starten, daher wurde nichts geprüft. Laden Sie die Seite neu.
