"""What a node autoscaler's nodes cost, and how they stood at the end of each phase."""

import math
from collections import Counter

from recorder.facts.audit_log import Write
from recorder.facts.pods import evictions, pod_facts, pod_timelines
from recorder.facts.series import grouped_by
from recorder.objects import Json


def node_facts(log: list[Write], nodes: list[Json], phases: dict[str, int]) -> Json:
    """Each node is paid for from when it joins, or from the first pod, until it goes or the last phase ends."""
    pods, end = pod_timelines(log), max(phases.values())

    def totals(members: list[Json]) -> Json:
        seconds = [max(0, min(end, node.get("gone_s", end)) - max(0, node.get("joined_s", end))) for node in members]
        return {
            "launched": sum(node.get("joined_s", end) > 0 for node in members),
            "node_seconds": round(sum(seconds), 1),
            "cost": round(sum(node["price"] * held for node, held in zip(members, seconds, strict=False)) / 3600, 5),
        }

    def state(at: float) -> Json:
        alive = [node for node in nodes if node.get("joined_s", math.inf) <= at < node.get("gone_s", math.inf)]
        moves = [
            node[step]
            for node in nodes
            for step in ("created_s", "joined_s", "ready_s", "disrupted_s", "gone_s")
            if node.get(step, math.inf) <= at
        ]
        return {
            "at_s": at,
            "nodes": len(alive),
            "price_per_hour": round(sum(node["price"] for node in alive), 5),
            "types": dict(sorted(Counter(f"{node['pool']}/{node['type']}" for node in alive).items())),
            "pending": sum(
                pod["created"] <= at < min(pod.get("bound", math.inf), pod.get("deleted", math.inf)) for pod in pods
            ),
            "quiet_s": round(at - max(moves), 1),
        }

    return {
        "end_s": end,
        **totals(nodes),
        "removed": dict(sorted(Counter(node.get("reason", "other") for node in nodes if "gone_s" in node).items())),
        "evictions": len(evictions(log)),
        "refused_evictions": sum((write.resource, write.code) == ("pods/eviction", 429) for write in log),
        "pools": {pool: totals(members) for pool, members in grouped_by(nodes, "pool")},
        "phases": {name: state(at) for name, at in phases.items()},
        "apps": pod_facts(log),
    }
