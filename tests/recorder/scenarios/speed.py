"""10,000 pods on 1,000 nodes."""

import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.scenarios.steps import add_nodes, wait_until_done
from recorder.waiting import wait_for


def perf(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"node-{i}", "128", "1024Gi", {"type": "kwok"}) for i in range(1000)])
    cluster.start_controllers("--kube-api-qps=1000", "--kube-api-burst=1000")
    cluster.start_scheduler({"clientConnection": {"qps": 50, "burst": 100}}, scores=False)
    for index in range(500):
        cluster.api.create(
            make.job(f"job-{index}", 20, make.template("perf", "1", "1Gi", 30, nodeSelector={"type": "kwok"}))
        )
    wait_until_done(cluster, 10000, 900)


def top_speed(cluster: Cluster, rng: Random) -> None:
    """The real scheduler at its fastest: every pod exists beforehand, no request limit, nothing else running."""
    cluster.kubelets.stopped = True
    add_nodes(cluster, [make.node(f"node-{i}", "128", "1024Gi", {"type": "kwok"}) for i in range(1000)])
    for index in range(10000):
        cluster.api.create(make.pod(f"pod-{index}", make.template("perf", "1", "1Gi", nodeSelector={"type": "kwok"})))
    cluster.start_scheduler({"clientConnection": {"qps": 5000, "burst": 10000}}, scores=False)

    def all_bound() -> bool:
        time.sleep(5)
        return (cluster.home / "audit.log").read_bytes().count(b'"subresource":"binding"') >= 10000

    wait_for("every binding", all_bound, 600)
