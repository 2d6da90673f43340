"""The HTTP routes, for an app's back end."""

from collections.abc import Mapping, Sequence
from typing import TypeVar, Unpack, cast
from urllib.parse import quote, urlencode
from uuid import uuid4

from ._http import Connection
from .schema import (
    DecisionReply,
    DecisionsQuery,
    Document,
    ExecBody,
    Input,
    Link,
    LinkBody,
    Person,
    RecordBody,
    RecordResult,
)

Body = TypeVar("Body", ExecBody, RecordBody)


def with_id(body: Body) -> Body:
    """With an idempotency key, so that it is logged once however often it is sent."""
    keyed = body.copy()
    if keyed.get("id") is None:
        keyed["id"] = uuid4().hex
    return keyed


class Lineage:
    """One domain of one server. Threads may share it."""

    def __init__(self, *, server: str, domain: str, token: str, retries: int = 3, timeout: float = 60) -> None:
        """`server` may have a path. `timeout` is how many seconds the server may stay silent in one attempt."""
        self._connection = Connection(server, domain, token, retries, timeout)

    def exec(
        self,
        intent: str,
        params: Mapping[str, Input],
        *,
        id: str | None = None,
        parent: str | None = None,
        proposer: Person | None = None,
    ) -> DecisionReply:
        """Proposes an intent. A rejection or a referral is an answer, not an error: read `status`."""
        body: ExecBody = {"params": params, "id": id, "parent": parent, "proposer": proposer}
        return self._exec(intent, with_id(body))

    def dry_run(self, intent: str, params: Mapping[str, Input], *, proposer: Person | None = None) -> DecisionReply:
        """What `exec` would answer now. Nothing is logged, so it has no receipt. The role needs `dryRuns`."""
        return self._exec(intent, {"params": params, "proposer": proposer, "dryRun": True})

    def record(self, decision: RecordBody) -> DecisionReply:
        """Keeps a decision that another system made."""
        return cast(DecisionReply, self._connection.send("record", with_id(decision)))

    def record_all(self, decisions: Sequence[RecordBody]) -> list[RecordResult]:
        """Up to 1,000. Each gets its own result, in order: a decision, or an `error`."""
        reply = self._connection.send("record", [with_id(decision) for decision in decisions])
        return cast(list[RecordResult], reply["results"])

    def decisions(self, **query: Unpack[DecisionsQuery]) -> Document:
        """One page. Pass the reply's `next` as `after` for the following one."""
        given = {name: value for name, value in query.items() if value is not None}
        pairs = {name: str(value).lower() if isinstance(value, bool) else value for name, value in given.items()}
        return cast(Document, self._connection.send(f"decisions?{urlencode(pairs, doseq=True)}"))

    def link(self, **request: Unpack[LinkBody]) -> Link:
        """A token that can only read and appeal, to hand to a page."""
        return cast(Link, self._connection.send("links", request))

    def _exec(self, intent: str, body: ExecBody) -> DecisionReply:
        return cast(DecisionReply, self._connection.send(f"exec/{quote(intent, safe='')}", body))
