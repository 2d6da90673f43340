"""Decisions that wait on disk until Lineage has logged them. docs/clients.md has the rules."""

import logging
import os
import random
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from ._client import with_id
from ._http import FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, NOT_LINEAGE, Connection, LineageError
from ._json import read_json, write_json
from ._spool import Spool
from .schema import RecordBody

# The server's limit on a body, less room for the brackets around a decision.
MAX_BYTES = (8 << 20) - 2
# How often an idle outbox looks for what another process has left.
IDLE_SECONDS = 30

log = logging.getLogger("lineage_client")


@dataclass
class Flushed:
    sent: int = 0
    refused: list[Path] = field(default_factory=list)
    """The files that were set aside."""
    waiting: int = 0
    error: Exception | None = None
    """Why some still wait."""


class Refusal(Exception):
    """A decision that no later attempt would get logged."""

    def __init__(self, message: str, error_class: str = "") -> None:
        super().__init__(message)
        self.error_class = error_class


@dataclass
class Entry:
    """A file's content."""

    queued_at: str
    decision: dict[str, Any]

    @classmethod
    def read(cls, content: bytes) -> Self:
        try:
            entry = read_json(content)
            # Some JSON can be read and not sent, such as a lone surrogate.
            write_json(entry)
        except (ValueError, ArithmeticError, RecursionError):
            entry = None
        match entry:
            case {"queuedAt": str(at), "decision": {"id": str() | int()} as decision} if len(content) <= MAX_BYTES:
                return cls(at, dict(decision))
        raise Refusal("the file is damaged or too large, or its decision has no id")

    def row(self) -> str:
        subject = self.decision.get("subject")
        return f"{subject.get('entity')}/{subject.get('id')}" if isinstance(subject, dict) else ""


def _is_doubtful(error: LineageError) -> bool:
    """A 500 may be the store's doing or one decision's. So may a refusal by a firewall on the way."""
    return error.status == 500 or (not error.error_class and error.status in (400, 403))


class Outbox:
    """Records through a folder, from a thread of its own. So open it after any fork. Threads may share it."""

    def __init__(
        self, *, server: str, domain: str, token: str, folder: str | os.PathLike[str], timeout: float = 60
    ) -> None:
        """Starts sending, first what an earlier process left. Each domain gets a folder inside `folder`."""
        self._connection = Connection(server, domain, token, retries=0, timeout=timeout)
        self._spool = Spool(Path(folder, quote(domain, safe="")))
        self._flushing = threading.Lock()
        self._has_news = threading.Event()
        self._is_closed = threading.Event()
        threading.Thread(target=self._flush_in_background, name="lineage-outbox", daemon=True).start()

    def record(self, decision: RecordBody) -> str:
        """Returns the decision's `id` once it is on disk. It never waits for the server."""
        keyed = with_id(decision)
        content = write_json({"queuedAt": datetime.now(UTC), "decision": keyed})
        if len(content) > MAX_BYTES:
            raise ValueError("a decision may take at most 8 MiB")
        self._spool.add(content)
        self._has_news.set()
        return str(keyed["id"])

    def flush(self) -> Flushed:
        """Tries now to send all that waits. An outage is an answer, not an error."""
        flushed = Flushed()
        with self._flushing:
            self._spool.remove_abandoned_drafts()
            try:
                suspects = self._send_each(flushed, set())
                while suspects:
                    suspects = self._send_each(flushed, suspects)
            except LineageError as error:
                flushed.error = error
            flushed.waiting = len(self._spool.names())
        return flushed

    def close(self) -> Flushed:
        """Stops sending, after one more try. What still waits is sent when the folder is next opened."""
        self._is_closed.set()
        self._has_news.set()
        return self.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _flush_in_background(self) -> None:
        pause = 0.0
        while not self._is_closed.is_set():
            self._has_news.clear()
            try:
                error = self.flush().error
            except OSError as failure:
                error = failure
            if error is None:
                pause = 0
                self._has_news.wait(IDLE_SECONDS)
                continue
            if not pause:
                log.warning("decisions wait in %s: %r", self._spool.folder, str(error))
            pause = min(2 * (pause or FIRST_WAIT_SECONDS), LONGEST_WAIT_SECONDS)
            self._is_closed.wait(random.uniform(pause / 2, pause))

    def _send_each(self, flushed: Flushed, suspects: set[str]) -> set[str]:
        """A doubtful failure holds back only its row.

        Gives the suspects: those that met one before the server took another decision. A suspect's second is its own.
        """
        flushed.error = None
        failed: set[str] = set()
        new_suspects: set[str] = set()
        held_rows: set[str] = set()
        for name in self._spool.names():
            try:
                content = self._read(name)
                if content is None:
                    continue
                entry = Entry.read(content)
                if entry.row() not in held_rows:
                    self._deliver(entry)
                    self._spool.remove(name)
                    flushed.sent += 1
                    new_suspects |= failed
            except Refusal as refusal:
                flushed.refused.append(self._set_aside(name, refusal))
            except LineageError as error:
                if not _is_doubtful(error):
                    raise
                if name in suspects:
                    flushed.refused.append(self._set_aside(name, error))
                    continue
                flushed.error = error
                failed.add(name)
                held_rows.add(entry.row())
        return new_suspects

    def _read(self, name: str) -> bytes | None:
        try:
            return self._spool.read(name)
        except (PermissionError, IsADirectoryError) as error:
            # As when another user has moved the file back from `refused`.
            raise Refusal(f"the file cannot be read: {error.strerror}") from error

    def _set_aside(self, name: str, why: Exception) -> Path:
        path = self._spool.set_aside(name, str(why))
        log.warning("a decision was not logged, and is kept as %s: %r", path, str(why))
        return path

    def _deliver(self, entry: Entry) -> None:
        try:
            self._post(entry.decision | {"at": entry.decision.get("at") or entry.queued_at})
        except Refusal as refusal:
            if refusal.error_class != "KeyReused":
                raise
            # An app that queues one id twice means one decision, though the two were queued at different times.
            self._post(entry.decision)

    def _post(self, decision: dict[str, Any]) -> None:
        """In an array, what is wrong with a decision comes apart from what is wrong with the request."""
        try:
            reply = self._connection.send("record", [decision])
        except LineageError as error:
            if error.error_class == "BadRequest" or error.status == 413:
                raise Refusal(error.message) from error
            raise
        match reply:
            case {"results": [{"receipt": dict()}]}:
                return
            case {"results": [{"error": {"class": "Internal", "message": str(message)}}]}:
                raise LineageError(500, "Internal", message)
            case {"results": [{"error": {"class": str(error_class), "message": str(message)}}]}:
                raise Refusal(message, error_class)
        raise LineageError(200, "", NOT_LINEAGE)
