witnessed-by = Witnessed by { $name } on { $time }.
witnesses-of-operator = Who the witnesses are is the operator's word.
not-yet-witnessed = Not yet witnessed by others.
log-restored = { $n ->
    [one] These records were restored from a backup on { $a }. 1 was lost.
   *[other] These records were restored from a backup on { $a }. { $count } were lost.
}
key-unconfirmed = The key has changed, and that change is unconfirmed.
key-retired = Signed by a key that has since been retired.
