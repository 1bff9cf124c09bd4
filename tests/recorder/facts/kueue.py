"""When Kueue admitted and evicted each Job."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.series import grouped_by, percentiles, rounded
from recorder.objects import KUEUE_GROUP, Json, condition

PREEMPTOR = re.compile(r"\(UID: ([\w-]+)")


def hosts(assignment: Json) -> dict[str, int]:
    """Pods on each host, from the compact form of a topology assignment."""
    placed: dict[str, int] = {}
    for part in assignment["slices"]:
        values, counts = part["valuesPerLevel"][-1], part["podCounts"]
        each = values.get("individual", {})
        names = (
            [each.get("prefix", "") + root + each.get("suffix", "") for root in each["roots"]]
            if each
            else [values["universal"]]
        )
        placed |= zip(names, counts.get("individual") or [counts["universal"]] * len(names), strict=False)
    return dict(sorted(placed.items()))


def history(versions: list[Write], job_of: dict[str, str]) -> list[Json]:
    """A Workload's admissions, and how each one ended."""
    periods: list[Json] = []
    for write in sorted(versions, key=lambda write: int(write.response["metadata"]["resourceVersion"])):
        admission, holding = (
            write.response["status"].get("admission"),
            bool(periods) and "released_s" not in periods[-1],
        )
        if admission and not holding:
            pods = admission["podSetAssignments"][0]
            periods.append({"admitted_s": write.at, "flavor": next(iter(pods["flavors"].values()))})
            if "topologyAssignment" in pods:
                placed = hosts(pods["topologyAssignment"])
                periods[-1] |= {
                    "hosts": placed,
                    "racks": len({host[:5] for host in placed}),
                    "blocks": len({host[:2] for host in placed}),
                }
        elif admission and (evicted := condition(write.response, "Evicted")) and "evicted_s" not in periods[-1]:
            periods[-1] |= {
                "evicted_s": write.at,
                "reason": condition(write.response, "Preempted").get("reason", evicted["reason"]),
                "by": next((job_of[uid] for uid in PREEMPTOR.findall(evicted["message"])), ""),
            }
        elif holding and not admission:
            periods[-1]["released_s"] = write.at
    return periods


def facts(log: list[Write], _: Path) -> Json:
    """A Job's `wait_s` runs to its first admission; its `queued_s` adds the waits after its evictions."""
    job_of = {
        write.response["metadata"]["uid"]: write.response["metadata"]["ownerReferences"][0]["name"]
        for write in accepted(log, "workloads", verb="create")
    }
    versions: dict[str, list[Write]] = defaultdict(list)
    for write in accepted(log, "workloads/status"):
        versions[job_of[write.response["metadata"]["uid"]]].append(write)
    jobs = []
    for write in accepted(log, "jobs", verb="create"):
        periods = history(versions[write.name], job_of)
        notes = write.response["spec"]["template"]["metadata"]["annotations"]
        wishes = [f"{name.split('-')[2]} {level.split('/')[1]}" for name, level in notes.items() if KUEUE_GROUP in name]
        queued = sum(
            period["admitted_s"] - since
            for period, since in zip(
                periods, [write.at, *(period["evicted_s"] for period in periods[:-1])], strict=False
            )
        )
        jobs.append(
            {
                "name": write.name,
                "queue": write.namespace,
                "priority": write.response["metadata"]["labels"][f"{KUEUE_GROUP}/priority-class"],
                "pods": write.response["spec"]["parallelism"],
                **({"topology": wishes[0]} if wishes else {}),
                "created_s": write.at,
                "wait_s": periods[0]["admitted_s"] - write.at,
                "queued_s": queued,
                "finished_s": next(v.at for v in versions[write.name] if condition(v.response, "Finished")),
                "admissions": [rounded(period) for period in periods],
            }
        )

    def totals(some: list[Json]) -> Json:
        periods = [period for job in some for period in job["admissions"]]
        return {
            "jobs": len(some),
            "admitted_at_once": sum(job["wait_s"] < 1 for job in some),
            "admissions": dict(sorted(Counter(period["flavor"] for period in periods).items())),
            "evictions": dict(sorted(Counter(period["reason"] for period in periods if "reason" in period).items())),
            "wait_s": percentiles([job["wait_s"] for job in some]),
            "queued_s": percentiles([job["queued_s"] for job in some]),
            "last_finish_s": round(max(job["finished_s"] for job in some), 3),
        }

    return {
        "all": totals(jobs),
        "queues": {queue: totals(some) for queue, some in grouped_by(jobs, "queue")},
        "jobs": [rounded(job) for job in jobs],
    }
