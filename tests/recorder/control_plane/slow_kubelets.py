"""Stand-in kubelets whose pods take time to initialise, become ready and stop, and whose nodes send heartbeats."""

import time
from typing import NamedTuple

from recorder.control_plane.api import Api, object_path
from recorder.control_plane.cluster import Cluster
from recorder.control_plane.kubelets import START_DELAY_S, Kubelets
from recorder.objects import Json, precise_timestamp, timestamp

HEARTBEAT_S = 10
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"


class PodTimes(NamedTuple):
    """Seconds that an app's pods take. As in a real cluster, nothing in their specs tells."""

    init_s: float = 0  # in the init containers
    ready_s: float = 0  # from the start of the main containers
    stop_s: float = 0.5  # from a delete, unless the grace period ends first


def updated_conditions(pod: Json, **states: bool) -> list[Json]:
    known = {c["type"]: c for c in pod["status"].get("conditions", [])}
    changed = {kind: str(state) for kind, state in states.items() if known.get(kind, {}).get("status") != str(state)}
    return list(
        (
            known
            | {
                kind: {"type": kind, "status": state, "lastTransitionTime": timestamp()}
                for kind, state in changed.items()
            }
        ).values()
    )


def container_statuses(pod: Json, group: str, ready: bool, **state: Json) -> list[Json]:
    return [
        {"name": c["name"], "image": c["image"], "imageID": "", "restartCount": 0, "ready": ready, "state": state}
        for c in pod["spec"].get(group, [])
    ]


class SlowKubelets(Kubelets):
    def __init__(self, port: int, pod_times: dict[str, PodTimes]) -> None:
        self.pod_times = pod_times  # by the label `app`
        self.silent: set[str] = set()
        super().__init__(port)
        self.run(self.renew_leases)

    def times_of(self, pod: Json) -> PodTimes:
        return self.pod_times.get(pod["metadata"]["labels"]["app"], PodTimes())

    def notice(self, pod: Json) -> None:
        if pod["spec"]["nodeName"] in self.silent:
            return
        if pod["metadata"].get("deletionTimestamp"):
            self.plan("Deleted", pod, min(self.times_of(pod).stop_s, pod["metadata"]["deletionGracePeriodSeconds"]))
        else:
            self.plan("Initializing" if pod["spec"].get("initContainers") else "Running", pod, START_DELAY_S)

    def report(self, api: Api, pod: Json, phase: str) -> None:
        pod_times, ready = self.times_of(pod), phase == "Ready"
        status: Json = {
            "startTime": pod["status"].get("startTime") or timestamp(),
            "conditions": updated_conditions(
                pod, Initialized=phase != "Initializing", ContainersReady=ready, Ready=ready
            ),
        }
        if phase == "Initializing":
            status["initContainerStatuses"] = container_statuses(
                pod, "initContainers", False, running={"startedAt": timestamp()}
            )
            status["containerStatuses"] = container_statuses(
                pod, "containers", False, waiting={"reason": "PodInitializing"}
            )
        elif phase == "Running":
            status["phase"] = "Running"
            status["initContainerStatuses"] = container_statuses(
                pod, "initContainers", True, terminated={"exitCode": 0, "finishedAt": timestamp()}
            )
            status["containerStatuses"] = container_statuses(
                pod, "containers", False, running={"startedAt": timestamp()}
            )
        else:
            status["containerStatuses"] = [c | {"ready": True} for c in pod["status"]["containerStatuses"]]
        response = api.call("PATCH", object_path(pod) + "/status", {"status": status}, allow=(404, 409))
        if response["kind"] == "Pod" and not ready:
            step, delay = ("Running", pod_times.init_s) if phase == "Initializing" else ("Ready", pod_times.ready_s)
            self.plan(step, response, max(delay, START_DELAY_S))

    def stop(self, api: Api, pod: Json) -> None:
        """A real kubelet gives a deleted pod a final phase before it lets it go."""
        killed = self.times_of(pod).stop_s > pod["metadata"]["deletionGracePeriodSeconds"]
        ended = container_statuses(
            pod, "containers", False, terminated={"exitCode": 137 if killed else 0, "finishedAt": timestamp()}
        )
        status = {
            "phase": "Failed" if killed else "Succeeded",
            "containerStatuses": ended,
            "conditions": updated_conditions(pod, ContainersReady=False, Ready=False),
        }
        api.call("PATCH", object_path(pod) + "/status", {"status": status}, allow=(404, 409, 422))
        only_this_one = {
            "gracePeriodSeconds": 0,
            "preconditions": {"uid": pod["metadata"]["uid"]},
        }  # a StatefulSet uses the name again
        api.call("DELETE", object_path(pod), only_this_one, allow=(404, 409))

    def renew_leases(self) -> None:
        api = Api(self.port, "kubelet")
        for name in {node["metadata"]["name"] for node in api.call("GET", "/api/v1/nodes")["items"]} - self.silent:
            now = precise_timestamp()
            lease = {
                "metadata": {"name": name},
                "spec": {"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": now},
            }
            if api.call("PATCH", f"{LEASES}/{name}", lease, allow=(404,))["kind"] != "Lease":
                api.call("POST", LEASES, lease)
        time.sleep(HEARTBEAT_S)

    def revive(self, node: str) -> None:
        """A silent node speaks again, and catches up with what became of its pods."""
        api = Api(self.port, "kubelet")
        self.silent.remove(node)
        ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": timestamp(), "lastTransitionTime": timestamp()}
        api.call("PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": [ready]}})
        for pod in [pod for pod in list(self.pods.values()) if pod["spec"].get("nodeName") == node]:
            self.notice(pod)
            if pod["status"]["phase"] == "Running" and not pod["metadata"].get("deletionTimestamp"):
                self.report(api, pod, "Ready")


def start_slow_kubelets(cluster: Cluster, pod_times: dict[str, PodTimes]) -> SlowKubelets:
    cluster.kubelets.stopped = True
    cluster.kubelets = kubelets = SlowKubelets(cluster.port, pod_times)
    cluster.keep("habits.yaml", {app: one._asdict() for app, one in pod_times.items()})
    return kubelets
