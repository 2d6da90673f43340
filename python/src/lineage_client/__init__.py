"""A client for a Lineage server. What it returns is the server's word: it checks no proof."""

from ._client import Lineage
from ._http import LineageError
from ._outbox import Flushed, Outbox

__all__ = ["Flushed", "Lineage", "LineageError", "Outbox"]
