"""Written from /api/openapi.json by tests/clients/make.ts. Do not edit it."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

Input: TypeAlias = "bool | str | float | Decimal | date | Sequence[Input] | Mapping[str, Input] | None"


class Account(TypedDict):
    """Each list holds whole sentences, and may be empty."""

    changed: "list[Fact]"
    computed: NotRequired["list[Fact]"]
    """The named values."""
    controller: NotRequired["str | None"]
    """Who answers for it."""
    doubts: NotRequired["list[str]"]
    """What the reader's own check could not rule out."""
    failed: "list[CheckInWords]"
    """In the order checked, so the first is `failedCheck`."""
    involvement: "list[str]"
    """Whether a person took part."""
    noted: NotRequired["list[Fact]"]
    """The fields that another system set with a request that it did not confirm. They are not what the request brought about."""
    notes: "list[str]"
    """Anything else: a reversal's cascade, a person's statement, what a source said."""
    outcome: "str"
    """\"This request was refused.\""""
    passed: "list[CheckInWords]"
    recourse: "list[str]"
    """What would have passed, and what that leaves open."""
    review: "list[str]"
    """Where its review stands, if it was referred or appealed."""
    status: "str"
    """One word: \"Refused\"."""
    tables: NotRequired["list[str]"]
    """Which rows of tables gave them."""
    title: "str"
    """What was asked for: \"Ask for a refund\"."""
    used: "list[Fact]"
    """The parameters, then the stored values that the checks read."""
    waived: "list[CheckInWords]"
    """The checks that failed, and that a reviewer set aside."""
    withheld: "list[str]"
    """What is withheld from this reader, or was erased."""


class Adjustment(TypedDict):
    param: "str"
    value: "Any"


class AppealView(TypedDict):
    appellant: "Proposer"
    at: "str"
    effectId: "str"
    entryIndex: "int"
    record: "Digest"
    statement: "Any"


class AssignmentView(TypedDict):
    assignee: "Any"
    """Null if it was given back."""
    note: "Any"
    """What the reviewer who handed it on wrote, or null."""


class AttachmentView(TypedDict):
    name: "str"
    sha256: "str"
    """In hex."""
    size: "int"
    """In bytes."""


Automated: TypeAlias = "Literal['solely', 'assisted', 'human']"


class Cascade(TypedDict):
    cascade: "list[Cascade]"
    effectId: "str"
    failedCheck: "Any"


class CaseEvent(TypedDict):
    at: "str"
    attachments: NotRequired["list[AttachmentView]"]
    """The files of a message, in the order in which the `attachments` route counts them."""
    by: NotRequired["Proposer | None"]
    """The person who acted. Null where rules did."""
    effectId: "str"
    entryIndex: "int"
    kind: "CaseEventKind"
    notes: "list[str]"
    """Further sentences, such as the reasons for a refusal that no longer holds."""
    outcome: NotRequired["ReviewOutcome | None"]
    """Of a review."""
    own: "bool"
    """Whether that person is the reader."""
    record: "Digest"
    said: "Any"
    """That person's own words, or null."""
    status: NotRequired["Status | None"]
    """Of a decision, its verdict when it was made."""
    title: "str"
    """What happened, in one sentence."""


CaseEventKind: TypeAlias = "Literal['decided', 'referred', 'appealed', 'message', 'corrected', 'reviewed', 'decidedAgain', 'reversed']"


class CheckInWords(TypedDict):
    """One check in words."""

    detail: NotRequired["str | None"]
    """What the rule found, if `reason` is the author's."""
    factors: NotRequired["list[CheckInWords]"]
    """If it was false and names a scorecard: the factors that cost points, most first."""
    name: "str"
    reason: "str"
    """The author's reason for a failure, or else what the rule found."""
    remedy: NotRequired["str | None"]
    title: "str"


class CheckView(TypedDict):
    asStated: NotRequired["bool"]
    """This reader lacks a value that it needs, so its verdict is as stated."""
    contributors: NotRequired["Contributors | None"]
    error: NotRequired["str | None"]
    """Why it could not be evaluated."""
    evaluated: "bool"
    expression: "Any"
    """Withheld if the rule is secret."""
    name: "str"
    title: "str"
    values: "list[ValueRead]"
    waived: NotRequired["bool"]


Confinement: TypeAlias = "Confinement1 | Confinement2"


class Confinement1(TypedDict):
    row: "RowKey"


class Confinement2(TypedDict):
    decision: "str"


class Contributor(TypedDict):
    effectId: "Any"
    """The decision that added the row."""
    entity: "str"
    id: "Any"
    value: NotRequired["Any"]
    """What it added to a sum, a minimum or a maximum."""


Contributors: TypeAlias = "list[Contributor] | dict[str, Any]"


class CostBody(TypedDict):
    amount: "Input"
    """A number, or its digits as text."""
    unit: NotRequired["str | None"]


class CostView(TypedDict):
    amount: "Any"
    unit: "Any"


class CounterfactualView(TypedDict):
    flipped: "list[Flip]"
    masked: "bool"
    mode: "Mode"
    state: NotRequired["dict[str, Any] | None"]
    undecided: "list[Undecided]"
    without: "list[str]"


class Damage(TypedDict):
    entry: NotRequired["int | None"]
    """Given for a version of the rules. Any other record may be one that the caller does not see."""


class Decision(TypedDict):
    account: "Account"
    """The same and more, arranged for a page."""
    alpha: NotRequired["str | None"]
    at: "str"
    blockedBy: NotRequired["Any"]
    """The irreversible decision that stopped a reversal."""
    caller: NotRequired["Proposer | None"]
    """Who sent it in the proposer's name."""
    cascade: NotRequired["list[Cascade] | None"]
    case: NotRequired["list[CaseEvent]"]
    """The decision and all that followed it, in order. Absent if nothing did."""
    changes: "list[FieldChange]"
    concerns: NotRequired["Any"]
    """The decision that a reversal, an appeal or a review concerns."""
    conditions: "list[CheckView]"
    cost: NotRequired["CostView | None"]
    domain: "str"
    effectId: "str | None"
    """Null in a dry run."""
    entryIndex: "int | None"
    """Null in a dry run."""
    explanation: "list[str]"
    """Plain sentences."""
    failedCheck: NotRequired["str | None"]
    failedCondition: NotRequired["FailedCondition | None"]
    intentId: NotRequired["str | None"]
    invariant: NotRequired["str | None"]
    """The invariant that a reversal names as its cause."""
    invariantsChecked: "list[InvariantView]"
    irreversibility: NotRequired["Irreversible | None"]
    """Of its intent; for a refused reversal, of the decision that stopped it."""
    kind: "Kind"
    loggedAt: "str"
    mayBeReversedBy: NotRequired["int | None"]
    """A reversal that the reader is not shown in full, and that may have undone it."""
    now: "Now"
    """How it stands after every appeal, review and reversal. `status` is that of this record alone."""
    origin: "str"
    """`decided` here, or `recorded` from another system."""
    outcome: NotRequired["ReviewOutcome | None"]
    """What a review's own record settled on."""
    params: "dict[str, Any]"
    parent: NotRequired["Any"]
    preapproval: NotRequired["Preapproval | None"]
    proposer: NotRequired["Proposer | None"]
    reason: NotRequired["Any"]
    """The words of whoever reversed, appealed, reviewed or erased."""
    reasons: NotRequired["list[Reason] | None"]
    """In edition 2, the checks that were false and the factors that stand for them. Or what a recorded decision's source gave."""
    record: "Digest | None"
    """Null in a dry run."""
    recourse: NotRequired["Recourse | None"]
    reversedBy: NotRequired["str | None"]
    review: NotRequired["ReviewView | None"]
    """On a decision that was referred or appealed."""
    rows: "list[RowKey]"
    """The rows whose lineage it joins, as far as the reader sees them."""
    rules: NotRequired["Digest | None"]
    """The record of the domain version in force."""
    score: NotRequired["ScoreView | None"]
    """The score that a recorded decision's source gave."""
    status: "Status"
    target: NotRequired["str | None"]
    title: NotRequired["str | None"]
    values: NotRequired["dict[str, Any] | None"]
    """In edition 2: each named value, and null for one that could not be computed."""


class DecisionReply(TypedDict):
    """A record as its sender sees it."""

    account: "Account"
    """The same and more, arranged for a page."""
    alpha: NotRequired["str | None"]
    at: "str"
    blockedBy: NotRequired["Any"]
    """The irreversible decision that stopped a reversal."""
    caller: NotRequired["Proposer | None"]
    """Who sent it in the proposer's name."""
    cascade: NotRequired["list[Cascade] | None"]
    case: NotRequired["list[CaseEvent]"]
    """The decision and all that followed it, in order. Absent if nothing did."""
    changes: "list[FieldChange]"
    concerns: NotRequired["Any"]
    """The decision that a reversal, an appeal or a review concerns."""
    conditions: "list[CheckView]"
    cost: NotRequired["CostView | None"]
    domain: "str"
    effectId: "str | None"
    """Null in a dry run."""
    entryIndex: "int | None"
    """Null in a dry run."""
    explanation: "list[str]"
    """Plain sentences."""
    failedCheck: NotRequired["str | None"]
    failedCondition: NotRequired["FailedCondition | None"]
    intentId: NotRequired["str | None"]
    invariant: NotRequired["str | None"]
    """The invariant that a reversal names as its cause."""
    invariantsChecked: "list[InvariantView]"
    irreversibility: NotRequired["Irreversible | None"]
    """Of its intent; for a refused reversal, of the decision that stopped it."""
    kind: "Kind"
    loggedAt: "str"
    mayBeReversedBy: NotRequired["int | None"]
    """A reversal that the reader is not shown in full, and that may have undone it."""
    now: "Now"
    """How it stands after every appeal, review and reversal. `status` is that of this record alone."""
    origin: "str"
    """`decided` here, or `recorded` from another system."""
    outcome: NotRequired["ReviewOutcome | None"]
    """What a review's own record settled on."""
    params: "dict[str, Any]"
    parent: NotRequired["Any"]
    preapproval: NotRequired["Preapproval | None"]
    proposer: NotRequired["Proposer | None"]
    reason: NotRequired["Any"]
    """The words of whoever reversed, appealed, reviewed or erased."""
    reasons: NotRequired["list[Reason] | None"]
    """In edition 2, the checks that were false and the factors that stand for them. Or what a recorded decision's source gave."""
    record: "Digest | None"
    """Null in a dry run."""
    recourse: NotRequired["Recourse | None"]
    reversedBy: NotRequired["str | None"]
    review: NotRequired["ReviewView | None"]
    """On a decision that was referred or appealed."""
    rows: "list[RowKey]"
    """The rows whose lineage it joins, as far as the reader sees them."""
    rules: NotRequired["Digest | None"]
    """The record of the domain version in force."""
    score: NotRequired["ScoreView | None"]
    """The score that a recorded decision's source gave."""
    status: "Status"
    target: NotRequired["str | None"]
    title: NotRequired["str | None"]
    values: NotRequired["dict[str, Any] | None"]
    """In edition 2: each named value, and null for one that could not be computed."""
    dryRun: NotRequired["bool"]
    """Nothing was logged."""
    receipt: NotRequired["Receipt | None"]
    """Absent in a dry run."""


DecisionsQuery = TypedDict("DecisionsQuery", {
    "as": NotRequired["str"],
    "viewer": NotRequired["str"],
    "entity": NotRequired["str"],
    "id": NotRequired["str"],
    "effectId": NotRequired["str"],
    "attempts": NotRequired["bool"],
    "where": NotRequired["str"],
    "sample": NotRequired["int"],
    "seed": NotRequired["str"],
    "size": NotRequired["int"],
    "after": NotRequired["int"],
    "limit": NotRequired["int"],
    "order": NotRequired["Literal['oldest', 'newest']"],
    "person": NotRequired["str"],
    "withoutEffect": NotRequired["Sequence[str]"],
    "mode": NotRequired["Literal['refold', 'replay']"],
    "lang": NotRequired["str"],
})


Digest: TypeAlias = "str"


Direction: TypeAlias = "Literal['higher', 'lower']"


class Document(TypedDict):
    counterfactual: NotRequired["CounterfactualView | None"]
    currentState: NotRequired["dict[str, Any] | None"]
    domain: "str"
    format: "str"
    lineage: "list[Decision]"
    next: NotRequired["int | None"]
    reader: "Reader"
    size: "int"
    """The state is as of the entry before this many."""
    subject: NotRequired["RowKey | None"]


class Error(TypedDict):
    error: "ErrorDetail"


ErrorDetail = TypedDict("ErrorDetail", {
    "class": "str",
    "damage": NotRequired["Damage | None"],
    "message": "str",
})


class ExecBody(TypedDict):
    dryRun: NotRequired["bool"]
    """Decides, and logs nothing. Needs `dryRuns`."""
    id: NotRequired["Id | None"]
    """An idempotency key."""
    params: NotRequired["Mapping[str, Input] | None"]
    parent: NotRequired["Id | None"]
    proposer: NotRequired["Person | None"]
    """Needs `actsFor`."""


class Fact(TypedDict):
    label: "str"
    note: NotRequired["str | None"]
    value: "str"


class FactorBody(TypedDict):
    name: "str"
    text: NotRequired["Wording | None"]
    """The reason to give, if it is among the weightiest."""
    weight: "float | Decimal | str"
    """What it added to the score."""


class FactorView(TypedDict):
    name: "str"
    weight: "Any"


class FailedCondition(TypedDict):
    actual: "Any"
    entity: "str"
    expected: "Any"
    field: "str"
    op: "str"


class FieldChange(TypedDict):
    after: "Any"
    before: "Any"
    entity: "str"
    field: "Any"
    """Null for the removal of a row."""
    id: "Any"


Flip = TypedDict("Flip", {
    "effectId": "str",
    "entryIndex": "int",
    "failedCheck": NotRequired["str | None"],
    "from": "Status",
    "intentId": NotRequired["str | None"],
    "to": "Status",
    "wasFailing": NotRequired["str | None"],
})


Id: TypeAlias = "str | float | Decimal"


class InvariantView(TypedDict):
    asStated: NotRequired["bool"]
    """This reader lacks a value that it needs, so its verdict is as stated."""
    contributors: NotRequired["Contributors | None"]
    error: NotRequired["str | None"]
    """Why it could not be evaluated."""
    evaluated: "bool"
    expression: "Any"
    """Withheld if the rule is secret."""
    name: "str"
    title: "str"
    values: "list[ValueRead]"
    waived: NotRequired["bool"]
    passed: "bool"


class Irreversible(TypedDict):
    at: NotRequired["str | None"]
    point: NotRequired["str | None"]
    reason: NotRequired["str | None"]


Kind: TypeAlias = "Literal['world', 'domain', 'decision', 'recorded', 'reversal', 'appeal', 'review', 'erasure', 'confirmation', 'mirrored', 'clock', 'message', 'assignment', 'correction', 'retention', 'key', 'origin', 'file']"


class Link(TypedDict):
    expiresAt: "str"
    token: "str"
    url: "str"


class LinkBody(TypedDict):
    effectId: NotRequired["Id | None"]
    entity: NotRequired["str | None"]
    expiresIn: NotRequired["int | None"]
    """In seconds. The default is 30 days, or longer while a case that the link reaches is open."""
    id: NotRequired["Id | None"]
    role: "str"
    user: "Id"


Mode: TypeAlias = "Literal['refold', 'replay']"


class Now(TypedDict):
    line: "str"
    """\"A person reviewed this request, and it is now confirmed.\""""
    mayAppeal: "bool"
    """Whether this reader is offered an appeal. The server decides who may make one."""
    state: "NowState"
    status: "Status"
    """What it amounts to. Under review, what holds meanwhile."""
    word: "str"
    """For a badge or a heading: \"Confirmed after review\"."""


NowState: TypeAlias = "Literal['asDecided', 'underReview', 'upheld', 'overturned', 'refusedAgain', 'foundFor', 'reviewed', 'reversed']"


class Person(TypedDict):
    id: NotRequired["Id | None"]
    role: NotRequired["str | None"]


class Preapproval(TypedDict):
    checks: "list[CheckView]"
    grant: "Any"
    """The grant's id; null if there was none."""


class Proposer(TypedDict):
    id: "Any"
    role: "Any"


class Reader(TypedDict):
    """One user acting as one role of a domain."""

    role: "str"
    user: "str"
    within: NotRequired["Confinement | None"]
    """A link may reach only one row's lineage, or one decision."""


class Reason(TypedDict):
    code: NotRequired["Any | None"]
    """The operator's reason code, or null. A recorded decision's reasons have none."""
    name: "Any"
    rank: NotRequired["int | None"]
    """Its place among the factors of a recorded decision's score, from 1."""
    text: "Any"


class ReasonBody(TypedDict):
    name: NotRequired["str | None"]
    text: NotRequired["Wording | None"]


class Receipt(TypedDict):
    """Names a record and a checkpoint that covers it. Its holder can later show that the record was dropped or changed."""

    checkpoint: "str"
    """A signed note."""
    entryIndex: "int"
    origin: "str"
    """The log's name."""
    record: "Digest"


class RecordBody(TypedDict):
    at: NotRequired["str | datetime | None"]
    automated: NotRequired["Automated | None"]
    cost: NotRequired["CostBody | None"]
    id: NotRequired["Id | None"]
    """An idempotency key."""
    intent: "str"
    model: NotRequired["Input"]
    params: NotRequired["Mapping[str, Input] | None"]
    parent: NotRequired["Id | None"]
    proposer: NotRequired["Person | None"]
    reasons: NotRequired["Sequence[ReasonBody] | None"]
    ruleVersion: NotRequired["Input"]
    score: NotRequired["ScoreBody | None"]
    shownTo: NotRequired["Sequence[str] | None"]
    status: "Literal['confirmed', 'rejected', 'referred', 'noted']"
    subject: "SubjectBody"


RecordResult: TypeAlias = "DecisionReply | Error"


class Recourse(TypedDict):
    byServer: NotRequired["bool"]
    """The server found it with rules that this reader lacks, so it is the server's word."""
    changes: "list[Adjustment]"
    needsScoring: "list[str]"
    """The parameters that an outside model would have to compute again."""
    notRerun: "list[str]"
    """The checks that this reader could not run with the changes. One that had failed is unresolved too."""
    unresolved: "list[str]"
    """The checks that would still fail."""


ReviewOutcome: TypeAlias = "Literal['confirm', 'reject']"


ReviewState: TypeAlias = "Literal['open', 'settled']"


class ReviewView(TypedDict):
    appeals: "list[AppealView]"
    assignment: NotRequired["AssignmentView | None"]
    """Only for reviewers and auditors, and absent until the case is first claimed. It is the server's word."""
    correction: NotRequired["str | None"]
    """The effect id of the correction that waits for a second reviewer."""
    decision: NotRequired["Decision | None"]
    """The decision that `confirm` logged. It may itself be a rejection."""
    due: "str"
    """The last day for an answer in the domain's zone, as `2026-06-05`."""
    outcome: NotRequired["ReviewOutcome | None"]
    reason: "Any"
    referred: "bool"
    """Whether the rules sent it to a person, as opposed to an appeal."""
    reviewedAt: NotRequired["str | None"]
    reviewer: NotRequired["Proposer | None"]
    state: "ReviewState"
    waivable: "list[str]"
    """The failed conditions that `confirm` waives."""


class RowKey(TypedDict):
    entity: "str"
    id: "str"


class ScoreBody(TypedDict):
    direction: NotRequired["Direction | None"]
    """Whether a higher or a lower score leads to this outcome. It must be given with `factors`."""
    factors: NotRequired["Sequence[FactorBody]"]
    shownTo: NotRequired["Sequence[str]"]
    """The roles that see the score and the weights. Auditors and the recorder always do."""
    top: NotRequired["int | None"]
    """How many factors become reasons; 4 if not given."""
    value: "float | Decimal | str"


ScoreView: TypeAlias = "ScoreView1 | Any"


class ScoreView1(TypedDict):
    factors: "list[FactorView]"
    """Those that moved it furthest, either way, come first."""
    value: "Any"


Status: TypeAlias = "Literal['confirmed', 'rejected', 'referred', 'noted', 'reversed']"


class SubjectBody(TypedDict):
    entity: "str"
    id: "Id"
    owner: NotRequired["Id | None"]
    set: NotRequired["Mapping[str, Input] | None"]
    """The row's fields as they stand afterwards."""


class Undecided(TypedDict):
    """What could not be decided again, and so stands as stated."""

    checks: "list[str]"
    effectId: "str"


class ValueRead(TypedDict):
    expression: "str"
    label: NotRequired["str | None"]
    unit: NotRequired["str | None"]
    value: "Any"


Wording: TypeAlias = "WordingForm"


WordingForm: TypeAlias = "str | Mapping[str, str]"
