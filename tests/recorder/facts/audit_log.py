"""Reads a gzipped audit log of level RequestResponse."""

import datetime
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recorder.objects import Json


class Write(NamedTuple):
    at: float
    verb: str
    resource: str  # as in pods/binding
    namespace: str
    name: str
    code: int
    response: Json


def read_events(path: Path) -> Iterator[Json]:
    with gzip.open(path) as lines:
        yield from map(json.loads, lines)


def unix_time(text: str) -> float:
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def read_writes(path: Path) -> list[Write]:
    """Every write, refused or not, and then the log's end. Times count from the first pod.

    They are in order of arrival, since a binding can be answered before its pod's creation is.
    """
    events = sorted(read_events(path), key=lambda event: str(event["requestReceivedTimestamp"]))
    log = []
    for event in events:
        if event["verb"] in ("create", "update", "patch", "delete"):
            ref, response = event["objectRef"], event.get("responseObject", {})
            resource, name = (
                "/".join(filter(None, (ref["resource"], ref.get("subresource")))),
                ref.get("name") or response.get("metadata", {}).get("name", ""),
            )
            log.append(
                Write(
                    unix_time(event["stageTimestamp"]),
                    event["verb"],
                    resource,
                    ref.get("namespace", ""),
                    name,
                    event["responseStatus"]["code"],
                    response,
                )
            )
    start = min(write.at for write in log if (write.resource, write.code) == ("pods", 201))
    end = Write(unix_time(max(event["stageTimestamp"] for event in events)), "end", "", "", "", 0, {})
    return [write._replace(at=write.at - start) for write in (*log, end)]


def accepted(log: list[Write], *resources: str, verb: str = "") -> list[Write]:
    return [write for write in log if write.resource in resources and write.code < 300 and verb in ("", write.verb)]
