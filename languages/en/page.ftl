## The verdict

checking = Fetching the records and checking them in this browser…
verified = Record checks out.
each-verified = Each record checks out.
unchecked = Not checked.
checked = { $n ->
    [one] 1 record checked in this browser, as of entry { $a }.
   *[other] { $count } records checked in this browser, as of entry { $a }.
}
replayed = Rules replayed.
replayed-shown = Rules replayed on what you were shown.
replayed-partly = Rules replayed, except for what another system decided.
recorded = Decided by another system, and only recorded.
newer-unchecked = Not checked for newer records.
key-given = Key given.
key-first-seen = Key first seen here.
list-is-said = Which records make up a list is the server's word.
verdict-limits = Who proposed a decision, and when, is the operator's word. This page is the operator's code unless you got the app and the key from elsewhere.
claim = { $a ->
    [Intact] Intact
    [Logged] Logged
    [NoGaps] No gaps
    [Complete] Nothing owed
    [NotRewritten] Not rewritten
    [Replayed] Replayed
    [NothingNewer] Nothing newer
    [Witnessed] Witnessed
   *[ConfirmedOutside] Confirmed outside
}
holds = Holds
fails = Fails
not-checked = Not checked

## When there is nothing to show

failed = This record does not check out.
failed-next = { $a }. Nothing of it is shown as fact. Keep this address, and tell whoever runs the log.
offline = The server could not be reached. Check your connection, then try again.
expired = This link has expired.
expired-next = Ask whoever sent it for a new one.
needs-token = This needs a valid token. Open the link that you were sent, or sign in.
not-found = Nothing to show.
not-found-next = This does not exist, or it is not yours to see. Check the address.
other-trouble = This could not be shown. If it happens again, tell whoever sent you here. The reason: { $a }.
try-again = Try again
skip = Skip to the content
sign-out = Sign out

## A row

state = State as of entry { $a }
history = History, newest first
no-fields = There are no fields to show.
no-row = This row does not exist: it was removed, or never added.

## A decision

decision = Decision { $a }
what-if = What if not?
onward = Why, and what can be done
computed = What was worked out
used = What was used
changed = What changed
withheld = What is withheld
answers = Who answers for it
details = Checks, changes and proof
asked = What was asked
parameters = Parameters
checks = Checks
source = As its source gave it
changes = Changes
proof = Proof
removed = removed
proposer = Proposed by
caller = Sent by
parent = Follows
concerns = Concerns
blocker = Stopped by
reversal = Reversed by
irreversible = Irreversible
cost = Cost
logged = Logged
entry = Entry { $a }
record = Record
rules = Rules
walk = Open in the workbench
no-grant = No grant covered it.
under-grant = Under the grant
check-waived = Waived
check-passed = Passed
check-error = Error
check-failed = Failed
rule-withheld = Its rule is withheld.
rule-error = The error: { $a }.
as-stated = It reads a value that you were not shown, so its result is as stated.
contributors = What was counted
limit-counted = Counted: { $a }
limit-asked = This one: { $a }
limit-cap = Limit: { $a }
cascade = What fell with it
cascade-invariant = Reversed under the invariant “{ $a }”
cascade-inferred = What followed from it. Inferred from parent links: the source recorded no cascade.

## Copies to keep

copy = Keep a copy
copy-pdf = Download PDF
copy-html = Web page (HTML)
copy-csv = Spreadsheet (CSV)
copy-reasons = Statement of reasons
copy-logic = How each was decided
copy-controls = Report on controls
copy-evidence = Evidence file
copy-note = The server makes these copies; this browser does not check them. Anyone can check the evidence file on the Audit page.
copy-making = Making it…
copy-saved = Sent to your downloads as { $a }.
copy-unsaved = This browser would not save it.
copy-failed = It could not be fetched: { $a }.
