## What each claim's result means. The checker's own finding is in English, and more exact.

claim-holds = { $a ->
    [Intact] The content of each entry matches its hash.
    [Logged] Each entry is proved to be in the signed log.
    [NoGaps] No entry is missing between those shown.
    [Complete] You were sent every part that your role is owed. Which role and which rules apply is the server’s word.
    [NotRewritten] The log continues the one that was seen before.
    [Replayed] The logged rules, run again, give the same result. The values that they read, anything withheld or erased, reversals, other systems’ decisions and which rules were in force are taken as stated.
    [NothingNewer] By the log’s signed index, nothing followed these entries.
    [Witnessed] Witnesses have countersigned the log.
   *[ConfirmedOutside] A check made outside the log confirms it.
}
claim-not-checked = { $a ->
    [Intact] Whether the entries were altered could not be checked.
    [Logged] Whether the entries are in the signed log could not be checked.
    [NoGaps] Whether an entry is missing between those shown was not checked.
    [Complete] Whether you were sent every part that you are owed was not checked.
    [NotRewritten] The log was not compared with an earlier state of it.
    [Replayed] The result was not confirmed by running the rules again.
    [NothingNewer] Whether anything followed these entries was not checked.
    [Witnessed] No countersignature of witnesses was confirmed.
   *[ConfirmedOutside] An entry can be unaltered and still wrong. Nothing outside the log was checked.
}
claim-fails = { $a ->
    [Intact] An entry’s content does not match its hash.
    [Logged] The proof that an entry is in the signed log fails.
    [NoGaps] An entry is missing or out of place.
    [Complete] Something that you are owed was not sent.
    [NotRewritten] The log does not continue the one that was seen before.
    [Replayed] The rules, run again, do not give what was logged.
    [NothingNewer] What was sent does not match the log’s index, so something newer may have been left out.
    [Witnessed] The witnesses’ signatures do not bear out this log.
   *[ConfirmedOutside] A check made outside the log contradicts it.
}
claim-key = { $a ->
    [given] The key is the one that you gave.
   *[other] The key comes from the same source as the entries.
}
claim-as-of = This is as of { $a }.
claim-at-entry = Entry { $entry }: { $reason }

## Other things that can go wrong

server-busy = The server cannot answer just now. Try again in a moment. The reason: { $a }.
not-allowed = Your access does not cover this. Ask whoever gave it to you. The reason: { $a }.
hint-origin = If { $server } is the right address and is running, it may not allow this site. Its operator can add --allow-origin { $site }
hint-other-server = { $a } did not answer as a Lineage server does.
hint-server-says = The server says: { $a }.
other-log = This browser remembers a log at this address. If you know that it was replaced on purpose, as a fresh demo is, you can forget the old one. That discards your evidence of the change.
other-log-forget = Forget the earlier log
receipt-unchecked = This page does not check the link's receipt. The page of its row or its decision does.
no-such-page = No such page
no-such-page-next = Check the address.
go-to-start = Go to the start

## Before the checker has started. Scripts show these, so they hold no variable.

checker-loading = Loading the checker…
checker-failed = The checker did not start, so nothing was checked. Reload the page to try again.
