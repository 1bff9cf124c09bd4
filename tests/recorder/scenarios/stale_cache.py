"""A custom scheduler reads node labels once, so it never sees the nodes relabelled at the peak."""

from random import Random

from recorder import manifests as make
from recorder.control_plane.api import Api, object_path
from recorder.control_plane.cluster import Cluster
from recorder.objects import Json
from recorder.scenarios.steps import add_nodes, creation, play


def stale_cache(cluster: Cluster, rng: Random) -> None:
    nodes = [make.node(f"node-{i}", "8", "32Gi", {"tier": "biz" if i < 2 else "spare"}) for i in range(6)]
    add_nodes(cluster, nodes)
    cluster.start_controllers()
    cluster.start_scheduler({}, scores=False)
    custom, slots = Api(cluster.port, "addon"), [n["metadata"]["name"] for n in nodes[:2]] * 4
    placed: set[str] = set()

    def schedule() -> None:
        for name, pod in list(cluster.kubelets.pods.items()):
            if pod["spec"]["schedulerName"] == "custom-scheduler" and name not in placed and slots:
                placed.add(name)
                custom.call(
                    "POST",
                    object_path(pod) + "/binding",
                    {
                        "apiVersion": "v1",
                        "kind": "Binding",
                        "metadata": {"name": pod["metadata"]["name"]},
                        "target": {"kind": "Node", "name": slots.pop()},
                    },
                )

    def template(app: str, scheduler: str) -> Json:
        return make.template(app, "2", "4Gi", schedulerName=scheduler, nodeSelector={"tier": "biz"})

    play(
        [
            (0, creation(cluster, make.workload("Deployment", "biz-app", 6, template("biz-app", "custom-scheduler")))),
            (10, lambda: cluster.kubectl("scale", "deployment/biz-app", "--replicas=14")),
            (20, lambda: cluster.kubectl("label", "node", "node-2", "node-3", "tier=biz", "--overwrite")),
            (40, creation(cluster, make.pod("test-default", template("test", "default-scheduler")))),
            *[(tick / 4, schedule) for tick in range(240)],
        ]
    )
    cluster.files["final.yaml"] = cluster.kubectl("get", "nodes,pods", "-A", "-o", "yaml")
