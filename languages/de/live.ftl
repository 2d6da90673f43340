cut-off = Keine Verbindung. Was Sie sehen, ist möglicherweise nicht mehr aktuell. Sobald die Verbindung wieder steht, wird es von selbst aktualisiert.
