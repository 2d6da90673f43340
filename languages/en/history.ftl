## Small things in a history

only-recorded = recorded
hash-copy = Copy { $a }
hash-copied = { $a }… copied
cascade-fails = fails “{ $a }”
descendants-searched = { $n ->
    [one] Only the next decision was searched.
   *[other] Only the next { $count } decisions were searched.
}
descendants-lacking = What followed from it is not shown: { $a }.
noted-with-it = What the source noted with it

## What if not?

if-link = What if not? Leave out { $a }
if-question = What if { $a } had not happened?
if-method = Method
if-replay = Decide the later ones again
if-refold = Keep their recorded changes
if-leave-out = Leave out
if-folding = Working it out…
if-in-part = This can be worked out only in part from what you were shown.
if-seen-same = What you see of this row would be the same.
if-same = This row would be the same.
if-differs = This row would differ.
if-none-decided = Nothing was decided again, so no verdict changes.
if-none-seen = No verdict that you can see would change.
if-none-known = No verdict that could be decided again would change.
if-flips = { $n ->
    [one] 1 verdict would change.
   *[other] { $count } verdicts would change.
}
if-masked = A later record wrote over a value that was left out, and so masks the difference. Decide the later ones again to see it.
if-fallen = What would fall, each under its cause
if-actual = What happened
if-other = What would have
if-flipped = Verdicts that flip
if-field-differs = differs
if-was = was
if-would-be = would be
if-passes = It would no longer fail “{ $a }”.
if-lifted = “{ $a }” would no longer refuse it.
if-first-listed = The first { $a } of { $b } are listed.
if-undecided = { $n ->
    [one] 1 decision could not be decided again in full from what you were shown. These checks stand as stated:
   *[other] { $count } decisions could not be decided again in full from what you were shown. These checks stand as stated:
}
work-again = Run it again
work-cancel = Cancel
work-cancelled = Cancelled.
work-starting = Starting…
work-progress = Progress
work-checked = Deciding again. { $a } of { $b } entries checked…
work-fetched = { $n ->
    [one] Deciding again. 1 record fetched and checked…
   *[other] Deciding again. { $count } records fetched and checked…
}
work-fault = A record that this depends on does not check out. { $a }.
work-not-found = A decision named here does not exist, or is not yours to see.
work-unanswered = There is no answer: { $a }.
