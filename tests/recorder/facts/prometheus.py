"""The cluster's true state at each scrape."""

import gzip
import json
import math
from pathlib import Path

from recorder.facts.audit_log import Write, read_events, unix_time
from recorder.facts.pods import durations, pod_facts, pod_timelines
from recorder.facts.series import percentiles
from recorder.objects import Json


def facts(log: list[Write], folder: Path) -> Json:
    """The truth from the audit log, at each scrape and each snapshot, and how much of it no scrape saw."""
    events = read_events(folder / "audit.log.gz")
    first = next(
        e
        for e in events
        if (e["verb"], e.get("objectRef", {}).get("resource"), e["responseStatus"]["code"]) == ("create", "pods", 201)
    )
    origin, pods = unix_time(first["stageTimestamp"]), pod_timelines(log)
    dump = gzip.decompress((folder / "tsdb-dump.txt.gz").read_bytes()).decode().splitlines()
    scrapes = [int(line.split()[-1]) / 1000 - origin for line in dump if line.startswith('{__name__="up"')]
    seen = {
        line.partition(' pod="')[2].partition('"')[0]
        for line in dump
        if line.startswith('{__name__="kube_pod_created"')
    }

    def state(at: float) -> Json:
        def between(since: str, *untils: str) -> int:
            return sum(
                pod.get(since, math.inf) <= at < min(pod.get(until, math.inf) for until in untils) for pod in pods
            )

        return {
            "at_s": round(at, 3),
            "unbound": between("created", "bound", "deleted"),
            "running": between("bound", "ended", "deleted"),
            "succeeded": between("ended", "deleted"),
        }

    return {
        "first_pod_unix_s": round(origin, 3),
        "series": len({line.rpartition("}")[0] for line in dump}),
        "samples": len(dump),
        "pods_never_scraped": sum(pod["name"] not in seen for pod in pods),
        "pods_deleted": sum("deleted" in pod for pod in pods),
        "run_s": percentiles(durations(pods, "started", "ended")),
        "apps": pod_facts(log),
        "scrapes": [state(at) for at in scrapes],
        "midway": {
            name: state(at - origin) for name, at in json.loads((folder / "midway-times.json").read_text()).items()
        },
    }
