"""Records one decision in Lineage, and prints a link at which its customer can check it. It needs no package.

LINEAGE_TOKEN=<the app's token from `lineage init shop`> python3 record.py
"""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any

SERVER = os.environ.get("LINEAGE_ADDR", "http://127.0.0.1:7644")
TOKEN = os.environ["LINEAGE_TOKEN"]


def post(route: str, body: dict[str, Any]) -> Any:
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{SERVER}/api/agent/shop/{route}", json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        sys.exit(json.load(refusal)["error"]["message"])


decision = post(
    "record",
    {
        "id": "refund-1001",  # Sending it again is safe: the same id gives the first answer.
        "intent": "refund",
        "status": "rejected",
        "subject": {"entity": "Order", "id": "1001", "owner": "customer-17"},
        "reasons": [{"name": "window", "text": "The order was delivered more than 30 days ago."}],
        "automated": "solely",
    },
)
link = post("links", {"role": "owner", "user": "customer-17", "entity": "Order", "id": "1001"})
print(json.dumps({"receipt": decision["receipt"], "url": link["url"]}, indent=2))
