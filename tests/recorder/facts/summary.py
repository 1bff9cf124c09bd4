"""Puts together a recording's facts.json."""

import json
from collections.abc import Callable
from pathlib import Path

from recorder.facts import (
    autoscaling,
    cluster_autoscaler,
    coscheduling,
    devices,
    karpenter,
    koordinator,
    kueue,
    lifecycle,
    prometheus,
    quotas,
    volcano,
)
from recorder.facts.audit_log import Write, read_writes
from recorder.facts.common import common_facts
from recorder.objects import Json

# The scenarios that have facts of their own. Each function gets the log's writes, and the folder that it is in.
FURTHER_FACTS: dict[str, Callable[[list[Write], Path], Json]] = {
    "autoscaling": autoscaling.facts,
    "cluster-autoscaler": cluster_autoscaler.facts,
    "coscheduling": coscheduling.facts,
    "devices": devices.facts,
    "karpenter": karpenter.facts,
    "koordinator-best-effort": koordinator.facts,
    "koordinator-drain": koordinator.facts,
    "kueue": kueue.facts,
    "kueue-topology": kueue.facts,
    "lifecycle": lifecycle.facts,
    "prometheus": prometheus.facts,
    "quotas": quotas.facts,
    "volcano-gang-eviction": volcano.facts,
    "volcano-preempt": volcano.facts,
    "volcano-reclaim": volcano.facts,
    "volcano-topology": volcano.facts,
}


def facts_text(log: Path, scenario: str) -> str:
    facts = common_facts(log)
    if scenario in FURTHER_FACTS:
        facts[scenario] = FURTHER_FACTS[scenario](read_writes(log), log.parent)
    return json.dumps(facts, indent=1) + "\n"
