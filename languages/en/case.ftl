## How it stands now

now-word = { $state ->
    [underReview] Under review
    [overturned] Confirmed after review
    [foundFor] Successful on review
   *[other] Refused after review
}
now-under-review = { $status ->
    [referred] This request was passed to a person to decide. The answer is due by { $date }.
    [rejected] This request was refused, and a person is reviewing it. The answer is due by { $date }.
    [confirmed] This request is confirmed, and a person is reviewing it. The answer is due by { $date }.
    [reversed] This decision was reversed, and a person is reviewing it. The answer is due by { $date }.
   *[other] A person is reviewing this. The answer is due by { $date }.
}
now-upheld = { $status ->
    [rejected] A person reviewed this request, and it stays refused.
   *[other] A person reviewed this request and refused it.
}
now-overturned = A person reviewed this request, and it is now confirmed.
now-refused-again = A person reviewed this request and had it decided again. It was refused.
now-found-for = A person reviewed this and found for the request.
now-found-for-unseen = A person reviewed this and found for the request. You are not shown the decision that followed.
now-reviewed = A person has reviewed it.
now-reversed-after-review = This request was confirmed after a review, and later reversed. It is no longer in force.
now-at-first = { $status ->
    [rejected] At first it was refused.
    [referred] At first it was passed to a person.
    [confirmed] At first it was confirmed.
   *[other] At first it was only noted.
}
now-step = { $step ->
    [appeal] Review requested
    [confirm] Successful
    [reject] Unsuccessful
    [again] Decided again
   *[other] Reviewed
}
now-step-again = A person reviewed decision { $id } and had it decided again.
review-settled-again = A person reviewed it on { $date } and had it decided again.

## The case, in order

case = What happened, in order
case-decided = { $status ->
    [confirmed] The request was confirmed.
    [rejected] The request was refused.
    [referred] The request was passed to a person.
   *[other] The event was noted.
}
case-appealed-own = You asked for a review.
case-appealed = A review was requested.
case-reviewed = { $found ->
    [confirm] A person reviewed it and found for the request.
    [reject] A person reviewed it and found against the request.
    [again] A person reviewed it and had it decided again.
   *[other] A person reviewed it.
}
case-decided-again = { $status ->
    [confirmed] The request was decided again, and confirmed.
   *[other] The request was decided again, and refused.
}
case-reversed = The decision was reversed.
case-words-lacking = { $gap ->
    [erased] What was written has been erased.
   *[other] What was written is not shown to you.
}
case-receipt = Your receipt
case-see-decision = See that decision
case-see-first = See the first decision and its review
changed-and-undone = What was changed, and later undone

## The customer’s page

appeal-hint = The answer will appear on this page. Only you, reviewers and auditors can read what you write.
appeal-link-dead = This link no longer works, so nothing was sent. Copy your text, and ask whoever sent the link for a new one.
appeal-too-late = This can no longer be appealed here, so nothing was sent. Copy your text, and reload to see how it stands.
appeal-not-taken = This was not accepted. Your text is still here: try again later, or send it to whoever answers for the decision.
appeal-cancel = Cancel
unsent = The case has moved on, so this text was not sent. You can still copy it.
unsent-kept = This text was not sent. It is kept in this tab, and you can copy it.
unsent-discard = Discard the text
back-to-history = Back to the history
load-older = Load and check older records
questions-to = Questions? Contact
checked-quietly = This page was made from a signed record, which your browser has checked.
nothing-newer = Nothing newer as of { $a }.
checked-not-newer = It did not check whether anything has happened since.

## Links

link-works-until = This link works until { $date }.
link-ends-before-answer = This link works until { $date }, and the answer may come later. Ask whoever sent it for a new one then.
link-cut-short = This link is incomplete.
link-cut-short-next = Part of it may have been lost in copying. Open it straight from the message that you were sent, or ask the sender for a new one.
link-dead = This link no longer works.
link-dead-next = Ask whoever sent it for a new one.
link-needed = This page opens only from your own link.
link-needed-next = Open the whole link from the message that you were sent, or ask the sender for a new one.
link-for-staff = Sign in as staff
token-unknown = This token was not accepted.
token-unknown-next = It may be mistyped, or have been revoked. Enter it again.

## All that a link reaches

own-decisions = Your decisions
own-none = There are no decisions about you yet.
own-older = Older decisions
state-now = Current state
