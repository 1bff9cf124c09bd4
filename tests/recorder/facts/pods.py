"""What happened to each pod."""

import itertools
import math

from recorder.facts.audit_log import Write, accepted
from recorder.facts.series import grouped_by, percentiles
from recorder.objects import Json, has_condition


def pod_timelines(log: list[Write]) -> list[Json]:
    """For each pod, when it first reached each stage."""
    pods: list[Json] = []
    named: dict[tuple[str, str], Json] = {}
    for write in accepted(log, "pods", "pods/binding", "pods/status", "pods/eviction"):
        if (write.resource, write.verb) == ("pods", "create"):
            pods.append(
                {
                    "name": write.name,
                    "namespace": write.namespace,
                    "app": write.response["metadata"]["labels"]["app"],
                    "created": write.at,
                }
            )
            named[write.namespace, write.name] = pods[-1]
        pod, phase = (
            named[write.namespace, write.name],
            write.response["status"]["phase"] if write.resource == "pods/status" else "",
        )
        stages = {
            "bound": write.resource == "pods/binding",
            "started": phase == "Running",
            "ready": bool(phase) and has_condition(write.response, "Ready"),
            "deleted": write.verb == "delete" or write.resource == "pods/eviction",
            "ended": phase in ("Succeeded", "Failed"),
        }
        if stages["deleted"] and "deleted" not in pod:
            pod["by"] = "eviction" if write.resource == "pods/eviction" else pod.get("by", "controller")
        if any(
            c.get("reason") == "DeletionByTaintManager"
            for c in (write.response["status"].get("conditions", []) if phase else [])
        ):
            pod["by"] = "taint"
        for stage in (stage for stage, reached in stages.items() if reached):
            pod.setdefault(stage, write.at)
    return pods


def durations(pods: list[Json], since: str, until: str) -> list[float]:
    return [max(0.0, pod[until] - pod[since]) for pod in pods if since in pod and until in pod]


def count_over_time(pods: list[Json], since: str, *untils: str) -> list[tuple[float, int]]:
    spans = [(pod[since], min(pod.get(until, math.inf) for until in untils)) for pod in pods if since in pod]
    steps = sorted(
        step for start, end in spans if start < end for step in ((start, 1), (end, -1)) if step[0] < math.inf
    )
    return list(zip([at for at, _ in steps], itertools.accumulate(step for _, step in steps), strict=False))


def pod_facts(log: list[Write]) -> Json:
    """For each app, with all the Jobs of a kind as one: its pods, their evictions and their waits."""
    pods = [pod | {"app": pod["app"].rstrip("0123456789-")} for pod in pod_timelines(log)]
    return {
        app: {
            "pods": len(members),
            "evicted": sum(pod.get("by") == "eviction" for pod in members),
            "never_bound": sum("bound" not in pod for pod in members),
            "pending_s": percentiles(durations(members, "created", "bound") or [0]),
        }
        for app, members in grouped_by(pods, "app")
    }


def evictions(log: list[Write]) -> list[tuple[float, str]]:
    """When each evicted pod was first evicted, and from which node."""
    nodes: dict[str, str] = {}
    found: dict[str, tuple[float, str]] = {}
    for write in accepted(log, "pods/status", "pods/eviction"):
        if write.resource == "pods/status":
            nodes[write.name] = write.response["spec"].get("nodeName", "")
        else:
            found.setdefault(write.name, (write.at, nodes.get(write.name, "")))
    return list(found.values())
