"""Drives the installed client for clients.test.ts: one call for each line of JSON read, and one line for its answer."""

import sys
from dataclasses import asdict
from typing import Any

import simplejson
from lineage_client import Lineage, LineageError, Outbox

options = simplejson.loads(sys.argv[1])
if "timeoutMs" in options:
    options["timeout"] = options.pop("timeoutMs") / 1000
target = Outbox(**options) if "folder" in options else Lineage(**options)


def call(method: str, arguments: list[Any]) -> object:
    match target, method:
        case Outbox(), "flush" | "close":
            flushed = getattr(target, method)()
            error = flushed.error and str(flushed.error)
            return asdict(flushed) | {"refused": [str(path) for path in flushed.refused], "error": error}
        case Lineage(), "decisions" | "link":
            return getattr(target, method)(**arguments[0])
    return getattr(target, {"recordAll": "record_all", "dryRun": "dry_run"}.get(method, method))(*arguments)


for line in sys.stdin:
    method, *arguments = simplejson.loads(line, use_decimal=True)
    try:
        answer = {"value": call(method, arguments)}
    except LineageError as error:
        answer = {"thrown": {"status": error.status, "class": error.error_class, "message": str(error)}}
    except ValueError as error:
        answer = {"thrown": {"message": str(error)}}
    print(simplejson.dumps(answer), flush=True)
