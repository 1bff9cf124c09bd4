"""What the scenarios are made of. In a stepwise scenario one thing happens at a time, so nothing races."""

import time
from collections.abc import Callable

from recorder.control_plane.cluster import Cluster
from recorder.objects import Json, full_name
from recorder.waiting import wait_for

Timeline = list[tuple[float, Callable[[], object]]]  # seconds from the start, and what happens then

SETTLE_S = 0.25  # lets the scheduler's cache see a change before the next pod arrives


def add_nodes(cluster: Cluster, nodes: list[Json]) -> None:
    for node in nodes:
        cluster.api.create(node)
    cluster.files["nodes.yaml"] = cluster.kubectl("get", "nodes", "-o", "yaml")


def scheduling_state(cluster: Cluster, pod: Json) -> str:
    seen = cluster.kubelets.pods.get(full_name(pod))
    if not seen:
        return ""
    if seen["spec"].get("nodeName"):
        return "bound"
    if seen["status"].get("nominatedNodeName"):
        return "nominated"
    return "refused" if seen["status"].get("conditions") else ""


def phase(cluster: Cluster, pod: Json) -> str:
    return str(cluster.kubelets.pods[full_name(pod)]["status"]["phase"])


def submit_and_settle(cluster: Cluster, pod: Json) -> bool:
    """Create a pod and wait until it is bound; one that cannot be is deleted."""
    cluster.api.create(pod)
    wait_for(full_name(pod), lambda: scheduling_state(cluster, pod) in ("bound", "refused"))
    if scheduling_state(cluster, pod) == "bound":
        return True
    cluster.api.delete_now(pod)
    time.sleep(SETTLE_S)
    return False


def wait_until_done(cluster: Cluster, pods: int, seconds: float) -> None:
    wait_for(f"{pods} pods to complete", lambda: len(cluster.kubelets.succeeded) >= pods, seconds)


def play(timeline: Timeline) -> None:
    start = time.monotonic()
    for at, action in sorted(timeline, key=lambda step: step[0]):
        time.sleep(max(0, start + at - time.monotonic()))
        action()


def creation(cluster: Cluster, obj: Json) -> Callable[[], object]:
    return lambda: cluster.api.create(obj)


def has_started(cluster: Cluster, pod: Json) -> bool:
    return phase(cluster, pod) == "Running"


def scaling(cluster: Cluster, app: str, replicas: int) -> Callable[[], object]:
    return lambda: cluster.kubectl("scale", f"deployment/{app}", f"--replicas={replicas}")
