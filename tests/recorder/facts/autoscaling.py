"""Each app's replicas over time."""

from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.pods import count_over_time, pod_timelines
from recorder.facts.series import area, changes, grouped_by
from recorder.objects import Json


def facts(log: list[Write], _: Path) -> Json:
    apps = {}
    for app, members in grouped_by(pod_timelines(log), "app"):
        sizes = changes(
            [
                (round(write.at, 1), write.response["spec"]["replicas"])
                for write in accepted(log, "deployments", "deployments/scale")
                if write.name == app
            ]
        )
        apps[app] = {
            "pods": len(members),
            "replica_seconds": area(sizes, log[-1].at),
            "ready_seconds": area(count_over_time(members, "ready", "deleted"), log[-1].at),
            "replicas": {f"{abs(at):.1f}": size for at, size in sizes},
        }
    return {"end_s": round(log[-1].at, 3), "rescales": len(accepted(log, "deployments/scale")), "apps": apps}
