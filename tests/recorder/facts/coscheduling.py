"""How long each gang waited."""

from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.pods import pod_timelines
from recorder.facts.series import grouped_by, percentiles, rounded
from recorder.objects import GPU, Json


def facts(log: list[Write], _: Path) -> Json:
    """A gang's wait runs to its last binding."""
    members, gangs = dict(grouped_by(pod_timelines(log), "app")), []
    for write in accepted(log, "jobs", verb="create"):
        bound, size = [pod["bound"] for pod in members[write.name]], write.response["spec"]["parallelism"]
        each = int(write.response["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"][GPU])
        gangs.append(
            {
                "name": write.name,
                "pods": size,
                "gpus": size * each,
                "created_s": write.at,
                "wait_s": max(bound) - write.at,
                "binding_span_s": max(bound) - min(bound),
                "finished_s": max(pod["ended"] for pod in members[write.name]),
            }
        )
    return {
        "started_at_once": sum(gang["wait_s"] < 1 for gang in gangs),
        "bound_in_part": sum(gang["binding_span_s"] > 1 for gang in gangs),
        "status_writes_while_unbound": sum(
            not write.response["spec"].get("nodeName") for write in accepted(log, "pods/status")
        ),
        "wait_s_by_gpus": {
            str(gpus): percentiles([gang["wait_s"] for gang in of_size]) for gpus, of_size in grouped_by(gangs, "gpus")
        },
        "gangs": [rounded(gang) for gang in gangs],
    }
