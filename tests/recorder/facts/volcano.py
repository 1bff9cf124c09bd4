"""How long Volcano's jobs waited, and how many of their pods it evicted."""

from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.pods import pod_timelines
from recorder.facts.series import grouped_by, percentiles
from recorder.objects import Json


def facts(log: list[Write], _: Path) -> Json:
    """A job starts when its minimum of pods have been bound. In these scenarios only Volcano deletes pods."""
    pods = pod_timelines(log)
    members, waits = dict(grouped_by(pods, "app")), []
    for write in accepted(log, "jobs", verb="create"):
        bound = sorted(pod["bound"] for pod in members[write.name] if "bound" in pod)
        waits.append(bound[write.response["spec"]["minAvailable"] - 1] - write.at)
    return {"evictions": sum("deleted" in pod for pod in pods), "start_wait_s": percentiles(waits)}
