witnessed-by = Witnessed by { $name } on { $time }.
witnesses-of-operator = Who the witnesses are is the operator's word.
not-yet-witnessed = Not yet witnessed by others.
log-restored = { $n ->
    [one] These records were restored from a backup on { $a }. 1 was lost.
   *[other] These records were restored from a backup on { $a }. { $count } were lost.
}
key-unconfirmed = The key has changed, and that change is unconfirmed.
key-retired = Signed by a key that has since been retired.
key-former-origin = The log has since taken a new name. A restore from a backup may have lost these records.
link-restored = A link made after that backup no longer opens, and what it showed may be among what was lost. Keep your link, and ask whoever sent it.
