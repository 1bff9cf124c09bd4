"""A stand-in for the kubelets of nodes that an autoscaler adds."""

import threading
import time
from collections.abc import Callable

from recorder.control_plane.api import Api, object_path
from recorder.control_plane.cluster import Cluster
from recorder.objects import HOSTNAME, NOT_READY, Json, timestamp


def boot_nodes(cluster: Cluster, seconds: float, capacity: Callable[[Json], Json]) -> None:
    """Each new node reports its capacity at once. After `seconds` it is ready, and loses its taint."""

    def ready(state: bool) -> list[Json]:
        return [
            {
                "type": "Ready",
                "status": str(state),
                "reason": "KubeletReady" if state else "KubeletNotReady",
                "lastHeartbeatTime": timestamp(),
                "lastTransitionTime": timestamp(),
            }
        ]

    def boot(node: Json) -> None:
        api, path = Api(cluster.port, "kubelet"), object_path(node)
        if not any(c["type"] == "Ready" and c["status"] == "True" for c in node["status"].get("conditions", [])):
            labels = {HOSTNAME: node["metadata"]["labels"].get(HOSTNAME, node["metadata"]["name"])}
            report = {
                "metadata": {"labels": labels},
                "status": {"capacity": capacity(node), "conditions": ready(False)},
            }
            api.call("PATCH", f"{path}/status", report, allow=(404,))
            time.sleep(seconds)
            api.call("PATCH", f"{path}/status", {"status": {"conditions": ready(True)}}, allow=(404,))
        while (node := api.call("GET", path, allow=(404,)))["kind"] == "Node":
            change = {
                "metadata": {"resourceVersion": node["metadata"]["resourceVersion"]},
                "spec": {"taints": [taint for taint in node["spec"].get("taints", []) if taint["key"] != NOT_READY]},
            }
            if api.call("PATCH", path, change, allow=(404, 409))["kind"] == "Node":
                return

    seen: set[str] = set()

    def observe() -> None:
        for event in Api(cluster.port, "kubelet").watch("/api/v1/nodes"):
            if event["type"] == "ADDED" and event["object"]["metadata"]["uid"] not in seen:
                seen.add(event["object"]["metadata"]["uid"])
                threading.Thread(target=boot, args=(event["object"],), daemon=True).start()

    cluster.kubelets.run(observe)
