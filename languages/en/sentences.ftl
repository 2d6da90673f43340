## Outcomes

status = { $status ->
    [confirmed] Confirmed
    [rejected] Refused
    [referred] Referred
    [reversed] Reversed
   *[noted] Noted
}
kind = { $kind ->
    [Reversal] Reversal
    [Appeal] Appeal
    [Review] Review
    [Message] Message
    [Correction] Correction
    [Erasure] Erasure
    [Domain] New rules
    [Confirmation] Outside check
   *[other] Record
}
outcome = { $status ->
    [confirmed] This request was confirmed.
    [rejected] This request was refused.
    [referred] This request was passed to a person to decide.
    [reversed] This request was confirmed, and later reversed.
   *[noted] This event was noted. It is not a verdict.
}
reversed-by = It was undone by reversal { $id }.
doubt-reversal = A reversal that you are not shown in full may concern this.
doubt-erasure = It says that a value had been erased. No erasure that you are shown proves that.
doubt-change = It also makes a change that you are not shown. That this row is unaffected is not checked.
cannot-be-undone = The decision cannot be undone.
waived = A reviewer waived the check “{ $name }”, which had found: { $reason }
rules-missing = The rules that decided it are not among the records held.
automated = Rules decided this automatically, with no person taking part.
automated-referred = Rules checked this automatically and left the decision to a person.
automated-after-review = A person reviewed the original request. The rules then ran again.
review-open = A person is due to review it by { $date }.
review-settled = { $status ->
    [confirmed] A person reviewed it on { $date } and found for the request.
   *[rejected] A person reviewed it on { $date } and found against the request.
}
review-decision = { $status ->
    [confirmed] The request was then decided again, and confirmed.
    [reversed] The request was then confirmed, and later reversed.
   *[other] The request was then decided again, and did not pass.
}
controller = { $name } answers for this decision.
controller-contact = { $name } answers for this decision ({ $contact }).

## What was used

inputs = inputs
inputs-not-shared = the system that made this decision did not share them with your role
inputs-need-shown-to = Whoever records a decision lists the roles that may see them, in its field “shownTo”.
value-changed = { $label } was { $from }, and would be { $to }.
was = was { $a }
computed-from = computed by an outside model from: { $inputs }
protected = kept for audits; no check may use it
lacks-withheld = Withheld from you: { $labels }.
lacks-erased = Erased since: { $labels }.
lacks-rules = { $n ->
    [one] One rule is secret; an auditor can see it.
   *[other] { $count } rules are secret; an auditor can see them.
}
lacks-formulas = The formula is secret, and an auditor can see it: { $labels }.
lacks-inputs = Taken as the record states it, since you lack the formula or an input: { $labels }.
lacks-ranking = The order of the reasons for the score is taken as the record states it.
value-as-stated = as stated
not-computed = could not be worked out
score-base = { $points } to start with
score-factor = { $name }: { $points } of { $best }
applied-none = No row of the table “{ $table }” applied.
applied-row = Row { $rows } of the table “{ $table }” applied.
applied-cells = Row { $rows } of the table “{ $table }” applied ({ $cells }).
applied-rows = Rows { $rows } of the table “{ $table }” applied.
lacks-total = A figure computed from other records is not shown to you.

## Checks and stages

sentence = { $a }.
afterwards = With this change, { $a }.
secret-passed = The check “{ $name }” passed. Its rule is secret.
secret-failed = The check “{ $name }” failed. Its rule is secret.
check-met = The check “{ $name }” passed.
check-not-met = The check “{ $name }” failed.
check-undecided = The check “{ $name }” could not be evaluated: { $cause }.
factor-lost = The factor “{ $name }” lowered the score.
check-unevaluated = The check “{ $name }” could not be evaluated, which counts as a failure: { $cause }.
cause-null = a value that it needs is not set
cause-overflow = a result is too large
cause-zero = it divides by zero
cause-row = a record that it needs does not exist
cause-type = a value has the wrong type
cause-no-match = a value falls in no band of a scorecard
cause-overlap = several rows of a table apply, where only one may
cause-erased = the cause cannot be shown, because a value is erased
cause-hidden = the cause is withheld
stage-role = The role “{ $a }” may not make this request.
stage-row-access = A record that the request names does not exist, or is not open to the requester.
stage-parent = It depends on an earlier decision that is not in force.
stage-review = There would be nothing to review, as when the original request is already in force.
stage-grant = No { $a } covers this request.
stage-grant-error = The search for the { $a } that covers this request could not be evaluated.
stage-effect = The change could not be worked out: { $a }.
stage-unique-id = The id for the new { $a } has been used before.
stage-references = It would leave a reference to a record that does not exist.
transition-passed = The { $owner }’s { $label } makes no forbidden change.
transition-failed = The { $owner }’s { $label } may not change from { $from } to { $to }.
transition-hidden = The { $owner }’s { $label } may not change in this way.

## Recourse

change-up-to = { $article } { $label } of up to { $value }
change-at-least = { $article } { $label } of at least { $value }
change-number = { $article } { $label } of { $value }
change-other = { $value } as the { $label }
recourse-passed = { $changes } would have passed.
recourse-referred = { $changes } would have gone to a person to decide.
recourse-partial = { $changes } would have failed fewer checks, but would not have been enough.
recourse-unsure = { $changes } might have passed.
recourse-scoring = { $changes } would need scoring again, since an outside model computes the { $scores }.
recourse-unresolved = Still not met: { $checks }.
recourse-not-rerun = Not run again, because you are not shown all that it takes: { $checks }.
recourse-by-server = That is the server’s word: it was worked out with secret rules, so it has not been checked.
recourse-none = No other value for the { $labels } was found that would have helped.
recourse-hidden = Whether another value for the { $labels } would have helped cannot be worked out from what you are shown.

## Decisions of other systems

source-recorded = This was recorded as another system reported it. No rules ran here.
source-silent = The source gave no reason.
source-code = The source gave the reason code “{ $name }”.
source-lacking = The source’s reasons: { $text }.
source-factor = Factor { $rank }: { $text }
source-ranked = The factors are ranked by how far each moved the model’s score towards this outcome.
source-score = the model’s score
source-weight = weight of { $name }
source-model = The source names the model { $name }.
source-rules = The source names the rule version { $name }.
source-automated = { $how ->
    [solely] The source says that no person took part.
    [assisted] The source says that a person decided with a system’s help.
    [human] The source says that a person decided.
    [erased] What the source said about how it decided was erased.
   *[other] The source does not say whether a person took part.
}

## Reversals, appeals, reviews and erasures

decision-named = decision { $id }
decision-unnamed = a decision that is not shown to you
reversal-confirmed = { $target } was reversed.
reversal-rejected = A request to reverse { $target } was refused.
reversal-blocked = It would also undo { $blocker }, which cannot be undone.
reversal-not-standing = That decision is not in force: it was never confirmed, or is already reversed.
reversal-instead = Its review made a new decision, { $id }, which is in force. Reverse that one instead.
reversal-erased = A later decision would have to be made again on a value that is erased.
reversal-role = The requester’s role may not reverse decisions.
reversal-invariant = The reversal names the rule “{ $name }” as broken.
fell-parent = Decision { $id } fell with it, because it depended on an undone decision.
fell-row = Decision { $id } fell with it, because a record that it needed was no longer available.
fell-check = Decision { $id } fell with it, because it then failed the check “{ $name }”.
reason-given = The reason given: { $text }
statement-given = The statement: { $text }
appeal-made = A person was asked to review { $target }.
review-made = { $status ->
    [confirmed] A person reviewed { $target } and found for the request.
    [rejected] A person reviewed { $target } and found against the request.
   *[other] A person reviewed { $target }.
}
erasure = { $n ->
    [0] Personal data was erased.
    [one] One personal value was erased.
   *[other] { $count } personal values were erased.
}

## The steps that no author names

step-parent = parent
step-row-access = row access
step-grant = grant
step-role = role
