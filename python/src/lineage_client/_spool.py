"""An outbox's folder: one file for each decision, named so that they sort in the order they came.

The TypeScript client keeps the same format. Another process may deal with any file first.
"""

import math
import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

# A draft of this age was left by a crash, before its `record` returned. If not, its writer starts again.
ABANDONED_SECONDS = 60


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync_folder(path: Path) -> None:
    # Windows cannot open a folder.
    if sys.platform != "win32":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _publish(draft: Path, content: bytes) -> bool:
    """False if another process took the draft for an abandoned one, and removed it."""
    try:
        with open(draft, "xb", opener=_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.rename(draft.with_suffix(".json"))
            return True
        return False
    finally:
        draft.unlink(missing_ok=True)


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _sync_folder(self.folder.parent)
        self.remove_abandoned_drafts(seconds=-math.inf)
        self._naming = threading.Lock()
        # The number in the newest name. It only grows, even if the clock steps back.
        self._newest = max((int(name[:16]) for name in self.names() if re.match(r"\d{16}", name)), default=0)

    def add(self, content: bytes) -> None:
        """Returns once the file is on disk. A crash before that leaves a draft, which is never sent."""
        with self._naming:
            self._newest = max(self._newest + 1, time.time_ns() // 1000)
            draft = self.folder / f"{self._newest:016}-{token_hex(4)}.draft"
        while not _publish(draft, content):
            pass
        _sync_folder(self.folder)

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(name for name in os.listdir(self.folder) if name.endswith(".json") and not name.startswith("."))

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self.folder / name).read_bytes()
        return None

    def remove(self, name: str) -> None:
        """It is not synced: a file that comes back after a power cut is sent again, and logged once."""
        (self.folder / name).unlink(missing_ok=True)

    def set_aside(self, name: str, why: str) -> Path:
        """Gives where the file now is."""
        path = self.folder / "refused" / name
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(f"{path}.why", "w", encoding="utf-8", opener=_private) as file:
            file.write(f"{why}\n")
        with suppress(FileNotFoundError):
            (self.folder / name).replace(path)
        return path

    def remove_abandoned_drafts(self, seconds: float = ABANDONED_SECONDS) -> None:
        for draft in self.folder.glob("*.draft"):
            # Windows refuses while the writer has it open.
            with suppress(FileNotFoundError, PermissionError):
                if time.time() - draft.stat().st_mtime > seconds:
                    draft.unlink()
