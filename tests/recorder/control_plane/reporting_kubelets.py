"""Stand-in kubelets that report all that kube-state-metrics reads."""

import zlib

from recorder.control_plane.api import Api, object_path
from recorder.control_plane.kubelets import Kubelets
from recorder.control_plane.slow_kubelets import updated_conditions
from recorder.objects import DURATION, Json, timestamp


class ReportingKubelets(Kubelets):
    """The same timing, with the conditions, addresses and container states that a real kubelet reports."""

    def report(self, api: Api, pod: Json, phase: str) -> None:
        running, started = phase == "Running", pod["status"].get("startTime") or timestamp()
        state: Json = (
            {"running": {"startedAt": started}}
            if running
            else {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": started, "finishedAt": timestamp()}}
        )
        node = int(pod["spec"]["nodeName"].rpartition("-")[2])
        status = {
            "phase": phase,
            "startTime": started,
            "hostIP": f"192.0.2.{10 + node}",
            "podIP": f"198.18.{node}.{2 + zlib.crc32(pod['metadata']['uid'].encode()) % 250}",
            "conditions": updated_conditions(
                pod, PodReadyToStartContainers=running, Initialized=True, ContainersReady=running, Ready=running
            ),
            "containerStatuses": [
                {
                    "name": c["name"],
                    "image": c["image"],
                    "imageID": "",
                    "restartCount": 0,
                    "ready": running,
                    "started": running,
                    "state": {"running": None, **state},
                }
                for c in pod["spec"]["containers"]
            ],
        }
        if running and (duration := pod["metadata"].get("annotations", {}).get(DURATION)):
            self.plan("Succeeded", pod, float(duration.rstrip("s")))
        api.call("PATCH", object_path(pod) + "/status", {"status": status}, allow=(404, 409))
