"""What each namespace got under its quotas."""

import re
from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.pods import count_over_time, pod_timelines
from recorder.facts.series import area, grouped_by, percentiles
from recorder.objects import Json

REFUSAL = re.compile(r"exceeded quota: [\w-]+|failed quota: [\w-]+|maximum \w+ usage")


def facts(log: list[Write], _: Path) -> Json:
    pods, namespaces = pod_timelines(log), {}
    for namespace, members in grouped_by(pods, "namespace"):
        refused = [
            REFUSAL.findall(write.response["message"])[0]
            for write in log
            if (write.resource, write.code, write.namespace) == ("pods", 403, namespace)
        ]
        alive = count_over_time(members, "created", "ended", "deleted")
        namespaces[namespace] = {
            "pods": len(members),
            "most_pods": max(count for _, count in alive),
            "pod_seconds": area(alive, log[-1].at),
            "refused_creates": dict(sorted(Counter(refused).items())),
        }
        jobs = {write.name: write.at for write in accepted(log, "jobs", verb="create") if write.namespace == namespace}
        if jobs:
            namespaces[namespace] |= {
                "job_wait_s": percentiles(
                    [max(pod["bound"] for pod in members if pod["app"] == job) - at for job, at in jobs.items()]
                ),
                "last_success_s": round(max(pod["ended"] for pod in members), 3),
            }
    services = {
        write.name: [pod for pod in pods if pod["app"] == write.name]
        for write in accepted(log, "deployments", verb="create")
    }
    created = {app: sorted(round(pod["created"], 1) for pod in members) for app, members in services.items()}
    return {"end_s": round(log[-1].at, 3), "namespaces": namespaces, "pods_created_s": created}
