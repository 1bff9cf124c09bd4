"""The facts that every recording has."""

from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import read_events, unix_time
from recorder.facts.series import percentiles
from recorder.objects import Json


def common_facts(path: Path) -> Json:
    created: dict[str, float] = {}
    bound: dict[str, float] = {}
    succeeded: dict[str, float] = {}
    job_created: dict[str, float] = {}
    job_of: dict[str, str] = {}
    uses: Counter[str] = Counter()  # a StatefulSet uses a pod's name again
    nodes: set[str] = set()
    preempted: set[str] = set()
    evicted: set[str] = set()
    times: list[float] = []
    for event in read_events(path):
        times.append(at := unix_time(event["stageTimestamp"]))
        ref, response = event.get("objectRef", {}), event.get("responseObject", {})
        if event["verb"] in ("get", "list", "watch") or not 200 <= event.get("responseStatus", {}).get("code", 0) < 300:
            continue
        request, meta = (event["verb"], ref.get("resource"), ref.get("subresource")), response.get("metadata", {})
        name = f"{ref.get('namespace')}/{ref.get('name') or meta.get('name')}"
        if request[1] == "pods":
            uses[name] += request == ("create", "pods", None)
            name += f"#{max(1, uses[name])}"
        if request == ("create", "nodes", None):
            nodes.add(name)
        elif request == ("create", "jobs", None):
            job_created[meta["uid"]] = at
        elif request == ("create", "pods", None):
            created[name] = at
            job_of[name] = next((owner["uid"] for owner in meta.get("ownerReferences", [])), "")
        elif request == ("create", "pods", "binding"):
            bound[name] = at
        elif request == ("create", "pods", "eviction"):
            evicted.add(name)
        elif request == ("delete", "pods", None) and event["user"]["username"] == "system:kube-scheduler":
            preempted.add(name)
        elif (
            request[1:] == ("pods", "status")
            and response["status"]["phase"] == "Succeeded"
            and "deletionTimestamp" not in meta
        ):
            succeeded.setdefault(name, at)
    start = min(created.values())
    placed = {job: max(at for name, at in bound.items() if job_of[name] == job) for job in job_created}
    facts: Json = {
        "events": len(times),
        "span_s": round(max(times) - min(times), 3),
        "nodes": len(nodes),
        "pods": len(created),
        "bindings": len(bound),
        "succeeded": len(succeeded),
        "preempted": len(preempted),
        "eviction_calls": len(evicted),
        "last_creation_s": round(max(created.values()) - start, 3),
        "last_binding_s": round(max(bound.values()) - start, 3),
        "bindings_per_s": round(len(bound) / (max(bound.values()) - min(bound.values())), 1),
        "pending_s": percentiles([max(0.0, at - created[name]) for name, at in bound.items()]),
    }
    if placed:
        facts["last_success_s"] = round(max(succeeded.values()) - start, 3)
        facts["job_wait_s"] = percentiles([at - job_created[job] for job, at in placed.items()])
    return facts
