"""How long pods, rollouts and drains took, and what became of the silent node."""

from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.pods import durations, pod_timelines
from recorder.facts.series import grouped_by, percentiles
from recorder.objects import Json, has_condition


def rollouts(log: list[Write]) -> Json:
    """From each new image until all the replicas have it and are available, and no other is left."""
    images: dict[str, str] = {}
    begun: dict[str, tuple[int, float]] = {}
    taken: dict[str, float] = {}
    for write in accepted(log, "deployments", "deployments/status"):
        spec, status = write.response["spec"], write.response["status"]
        image = spec["template"]["spec"]["containers"][0]["image"]
        if images.setdefault(write.name, image) != image:
            generation, at = begun.setdefault(write.name, (write.response["metadata"]["generation"], write.at))
            counts = {status.get(count) for count in ("replicas", "updatedReplicas", "availableReplicas")}
            if status["observedGeneration"] >= generation and counts == {spec["replicas"]}:
                taken.setdefault(write.name, round(write.at - at, 3))
    return taken


def facts(log: list[Write], _: Path) -> Json:
    pods, apps = pod_timelines(log), {}
    for app, members in grouped_by(pods, "app"):
        stages = {
            "start_s": durations(members, "bound", "started"),
            "ready_s": durations(members, "started", "ready"),
            "stop_s": durations([pod for pod in members if pod.get("by") != "taint"], "deleted", "ended"),
        }
        apps[app] = {
            "pods": len(members),
            "deleted_by": dict(sorted(Counter(pod["by"] for pod in members if "by" in pod).items())),
            **{name: percentiles(times)["p50"] for name, times in stages.items() if times},
        }
    nodes = accepted(log, "nodes", "nodes/status")
    cordoned = {
        write.name: write.at
        for write in reversed(nodes)
        if write.verb != "delete" and write.response["spec"].get("unschedulable")
    }
    drains = {
        write.name: {"cordoned_s": round(cordoned[write.name], 3), "took_s": round(write.at - cordoned[write.name], 3)}
        for write in nodes
        if write.verb == "delete"
    }
    lost = next(
        write for write in nodes if write.verb != "delete" and has_condition(write.response, "Ready", "Unknown")
    )
    later = [write for write in nodes if write.name == lost.name and write.at >= lost.at]
    silence = {
        "last_heartbeat_s": max(
            write.at for write in accepted(log, "leases") if write.name == lost.name and write.at < lost.at
        ),
        "not_ready_s": lost.at,
        "tainted_s": next(
            write.at
            for write in later
            if any(taint["effect"] == "NoExecute" for taint in write.response["spec"].get("taints", []))
        ),
        **{f"{pod['app']}_evicted_s": pod["deleted"] for pod in pods if pod.get("by") == "taint"},
        "ready_again_s": next(write.at for write in later if has_condition(write.response, "Ready")),
    }
    return {
        "apps": apps,
        "rollout_s": rollouts(log),
        "drains": drains,
        "upgrade_s": round(max(write.at for write in nodes if write.verb == "delete") - min(cordoned.values()), 3),
        "refused_evictions": sum((write.resource, write.code) == ("pods/eviction", 429) for write in log),
        "silent_node": {"name": lost.name, **{name: round(at, 3) for name, at in silence.items()}},
    }
