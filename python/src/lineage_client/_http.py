"""One request to a domain's routes, sent again while its failure may pass."""

from typing import Any
from urllib.parse import quote

import urllib3

from ._json import read_json, write_json

NOT_LINEAGE = "the answer is not from a Lineage server"
MAY_PASS = (408, 429, 500, 502, 503, 504)
FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 60


class LineageError(Exception):
    """A request was refused, or had no answer."""

    def __init__(self, status: int, error_class: str, message: str) -> None:
        super().__init__(status, error_class, message)
        self.status = status
        """0 if there was no answer."""
        self.error_class = error_class
        """Such as `SessionExpired`; empty if the answer was not a Lineage server's."""
        self.message = message

    def __str__(self) -> str:
        return self.message


class Connection:
    def __init__(self, server: str, domain: str, token: str, retries: int, timeout: float) -> None:
        if not server.startswith(("http://", "https://")):
            raise ValueError(f"the server {server!r} must start with https:// or http://")
        if not (token.isascii() and token.strip().isprintable()):
            raise ValueError("the token holds a character that cannot be sent")
        self._base = f"{server.rstrip('/')}/api/agent/{quote(domain, safe='')}"
        retry = urllib3.Retry(
            total=retries,
            allowed_methods=None,
            status_forcelist=MAY_PASS,
            raise_on_status=False,
            backoff_factor=FIRST_WAIT_SECONDS,
            backoff_jitter=FIRST_WAIT_SECONDS,
            backoff_max=LONGEST_WAIT_SECONDS,
            retry_after_max=LONGEST_WAIT_SECONDS,
        )
        headers = {"Authorization": f"Bearer {token.strip()}", "Content-Type": "application/json"}
        self._pool = urllib3.PoolManager(headers=headers, retries=retry, timeout=timeout, maxsize=10)

    def send(self, route: str, body: object = None) -> Any:
        """A GET, or with a `body` a POST. A body that logs anything must hold an `id`, since it may arrive twice."""
        method, content = ("GET", None) if body is None else ("POST", write_json(body))
        try:
            response = self._pool.request(method, f"{self._base}/{route}", body=content, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise LineageError(0, "", f"the server did not answer: {error}") from error
        return _answer_of(response.status, response.data)


def _answer_of(status: int, body: bytes) -> Any:
    try:
        answer = read_json(body)
    except ValueError:
        answer = None
    match answer:
        case {"error": {"class": str(error_class), "message": str(message)}}:
            raise LineageError(status, error_class, message)
        # A rejection is a decision, under 409.
        case dict() if "error" not in answer and (status < 300 or status == 409):
            return answer
    raise LineageError(status, "", f"{NOT_LINEAGE} (status {status})")
