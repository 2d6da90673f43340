## Asking

ask = Ask a person to review this
give-view = Tell the reviewer your side
statement = Why should this be looked at again?
send = Send for review
length = Write a few words, up to { $count } characters.
not-sent = The server could not be reached. Your text is still here: check your connection and send it again.
expired-unsent = This link has expired, so nothing was sent. Copy your text, and ask whoever sent the link for a new one.
refused = This was not accepted: { $why }.

## Where it stands

review = Review
due = Answer due by { $date }
overdue = Overdue since { $date }
settled = Settled
appeal = Appeal
referred = The rules passed this to a person.
receipt = Your receipt: the appeal is entry { $count } of the log.
original = The original decision
open-it = Open it

## Settling

waives = Confirming waives
cannot-waive = Cannot be waived, and is checked again
outcome-only = No rules run again for this decision. The review records your finding only.
own-proposal = This is your own request, so another reviewer must settle it.
would-pass = The server expects that, if you confirm now, the request will pass.
would-fail = The server expects that, if you confirm now, the request will still be refused. { $why }
no-forecast = What confirming would do is not known: { $why }.
reason = Your reason
reason-hint = The person who asked will read it. A review cannot be changed afterwards.
confirm = Confirm the request
reject = Reject the request
back = Back to the open reviews

## The queue

reviews = Reviews
loading = Loading…
sign-in = Sign in with a reviewer’s token to see what is waiting.
not-a-reviewer = Your role does not review decisions.
read-only = Your role can read this queue, but not settle it.
continue-as = Continue as { $role }
none-waiting = Nothing is waiting. Appeals and referrals appear here, soonest due first.
look = Review this
later = Those due later
list-of = { $whose ->
    [me] Your cases
    [nobody] Unclaimed
   *[others] Cases that colleagues have
}
list-empty = This list is empty.
