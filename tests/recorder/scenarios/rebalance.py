"""Four nodes fill up, three empty ones join, and the Kubernetes descheduler runs every 10 s."""

import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.random_manifests import APPS
from recorder.scenarios.steps import add_nodes


def rebalance(cluster: Cluster, rng: Random) -> None:
    nodes = [make.node(f"node-{i}", "16", "64Gi", {}) for i in range(7)]
    add_nodes(cluster, nodes[:4])
    cluster.start_controllers()
    cluster.start_scheduler({}, scores=False)
    for rank, app in enumerate(APPS):
        cluster.api.create(make.priority_class(app, 100 * (rank + 1)))
        cluster.api.create(
            make.workload(
                "Deployment",
                app,
                8,
                make.template(app, rng.choice(["750m", "1", "1250m"]), "2Gi", priorityClassName=app),
            )
        )
        time.sleep(2)
    cluster.api.create(make.budget("web", maxUnavailable=1))
    time.sleep(3)
    for node in nodes[4:]:
        cluster.api.create(node)
    limits = {
        "thresholds": {"cpu": 30, "memory": 30, "pods": 30},
        "targetThresholds": {"cpu": 50, "memory": 50, "pods": 50},
    }
    policy = {
        "apiVersion": "descheduler/v1alpha2",
        "kind": "DeschedulerPolicy",
        "maxNoOfPodsToEvictPerNode": 2,
        "profiles": [
            {
                "name": "default",
                "pluginConfig": [{"name": "LowNodeUtilization", "args": limits}],
                "plugins": {"balance": {"enabled": ["LowNodeUtilization"]}},
            }
        ],
    }
    cluster.spawn(
        "descheduler",
        f"--kubeconfig={cluster.kubeconfig('addon')}",
        "--descheduling-interval=10s",
        "--disable-metrics",
        "--bind-address=127.0.0.1",
        f"--cert-dir={cluster.home}/descheduler",
        f"--policy-config-file={cluster.keep('descheduler.yaml', policy)}",
    )
    time.sleep(48)
    cluster.files["final.yaml"] = cluster.kubectl("get", "nodes,pods", "-A", "-o", "yaml")
