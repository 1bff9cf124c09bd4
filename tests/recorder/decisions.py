"""Reads kube-scheduler's scores and verdicts from its verbose log."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from recorder.objects import Json

ENTRY = re.compile(r'\] "([^"]+)"(.*)')
FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|-?\d+)')


def decisions(log: Path) -> Iterator[Json]:
    """One record for each scheduling attempt in kube-scheduler's own verbose log."""
    attempts: dict[str, Json] = {}
    for line in log.read_text().splitlines():
        if not (entry := ENTRY.search(line)):
            continue
        message, fields = entry[1], {name: json.loads(value) for name, value in FIELD.findall(entry[2])}
        pod = fields.get("pod", "")
        if message == "Attempting to schedule pod":
            attempts[pod] = {"pod": pod, "scores": {}}
        elif message == "Plugin scored node for pod":
            attempts[pod]["scores"].setdefault(fields["node"], {})[fields["plugin"]] = fields["score"]
        elif message == "Calculated node's final score for pod":
            attempts[pod]["scores"].setdefault(fields["node"], {})["total"] = fields["score"]
        elif message == "Successfully bound pod to node":
            yield attempts.pop(pod) | {"node": fields["node"], "feasible": fields["feasibleNodes"]}
        elif message == "Unable to schedule pod; no fit; waiting":
            yield attempts.pop(pod) | {"message": fields["err"]}
