"""What Koordinator's descheduler did: its PodMigrationJobs, evictions and cordons."""

from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.series import percentiles
from recorder.objects import Json


def migration_jobs(log: list[Write]) -> list[Json]:
    jobs: dict[str, Json] = {}
    for write in accepted(log, "podmigrationjobs", "podmigrationjobs/status"):
        job = jobs.setdefault(write.name, {"created": write.at})
        status = write.response.get("status", {})
        job["phase"] = status.get("phase") or "Pending"
        if any(condition["type"] == "Eviction" for condition in status.get("conditions", [])):
            job.setdefault("evicted", write.at)
    return list(jobs.values())


def facts(log: list[Write], folder: Path) -> Json:
    jobs = migration_jobs(log)
    node_updates = [write for write in accepted(log, "nodes") if write.verb != "create"]
    changes = Counter(write.response["spec"].get("unschedulable", False) for write in node_updates)
    return {
        "first_migration_s": round(jobs[0]["created"], 3),
        "migrations": dict(sorted(Counter(job["phase"] for job in jobs).items())),
        "creation_to_eviction_s": percentiles([job["evicted"] - job["created"] for job in jobs if "evicted" in job]),
        "evictions_s": sorted(round(write.at, 1) for write in accepted(log, "pods/eviction")),
        "cordons": changes[True],
        "uncordons": changes[False],
    }
