## Titles

lineage = Record of decisions
gdpr-22 = Information about automated decisions
adverse-action = Statement of reasons for a refusal
controls = Report on controls
page = Page { $page } of { $pages }
missing-glyph = A character that the font lacks is given by its Unicode number, in square brackets.

## Where it came from

about = About this document
domain = Domain
filter = Filter
profile = Profile
filter-none = none: all that the reader sees
zone = Time zone
zone-value = Times are in UTC. The rules count days in { $zone }.
rows = Rows
rows-more = incomplete: more follow with after={ $after }
checkpoint = Checkpoint
checkpoint-value = { $n ->
    [one] { $origin }, 1 entry, root { $root }
   *[other] { $origin }, { $count } entries, root { $root }
}
reader = Reader
operator = the operator, who sees everything
reader-role = { $role }
reader-value = { $user }, as { $role }
print-unchecked = The operator’s server made this document, and it proves nothing by itself. To check the records, open their page in a browser, or download the evidence file and run lineage verify.
empty = No decision matches.
nothing = None.
unstated = not stated

## Decisions

by = by { $who }
place = { $id }, log entry { $entry }
print-record = Record { $digest }
print-state = Current state
print-no-row = The record does not exist.
print-computed = What was worked out
tables = Tables that applied
print-used = Data used
print-changed = Changes
print-withheld = What is not shown
logic-failed = The logic: what was not met
logic-passed = The logic: what was met
recourse = What would have changed the outcome
consequences = Consequences
no-change = Nothing was changed.
no-change-stated = The source reported no change.
contest = How to contest a decision
contest-by-form = You can ask for a person to look at a decision again, and give your own view. Use the form on the decision’s page, or write to those who answer for it. You can also complain to a data protection authority.
contest-in-writing = If you disagree, or have something to add, write to those who answer for the decision. You can also complain to a data protection authority.
gdpr-22-limits = This covers the decisions in this log. It does not state the purposes, recipients or retention periods of your data, for which you can ask separately.
principal-reasons = Principal reasons
other-reasons = Other checks that failed
creditor = Who decided
name = Answerable
contact = Contact
address = Address
no-controller = The rules do not name who answers for these decisions.
adverse-action-limits = Reasons are given in the order in which the rules checked them. This states the action and its reasons only. A notice under Regulation B also needs the Equal Credit Opportunity Act statement, the federal agency’s name and address, and any credit report disclosure.

## What-ifs

print-what-if = What would have happened
what-if-replay = Without { $without }, with every later decision made again.
what-if-refold = Without { $without }, with every other change kept as it was recorded.
what-if-masked = A later change overwrote part of the difference.
state-otherwise = The state that would have resulted
flipped = Verdicts that would have differed
undecided = Not fully decided again, for lack of a value

## Controls

outcomes = Outcomes
overrides = Overrides: reviews and reversals
rule-changes = Changes to the rules
sample = Sample
approvals = Who proposed, and who approved
id = Id
print-entry = Entry
print-time = Time
who = Who
what = What
digest = Record
request = Request
print-outcome = Outcome
print-proposer = Proposed by
approver = Decided by
approver-rules = The rules
approver-grant = The rules, under grant { $id }
approver-review = The rules, after the review of { $id }
approver-source = Another system
approver-none = No second person
approver-then = { $first }; reviewed by { $who }
rules-first = The first version of { $domain }.
rules-changed = Changed: { $names }.
rules-same = No change outside secret rules.
rules-reason = Reason: { $reason }
sample-how = { $count } of { $of }, drawn by the records’ hashes. Asking with sample=25 and the same filter draws them again, unless this list is incomplete; add a seed for a draw of your own.
controls-limits = Who proposed a decision, and when, is the operator’s word.

## What a screen reader says for the logo

logo = Logo
logo-of = Logo of { $name }
