"""One rollout completes and one stalls; a zone is emptied, which strands the pod whose disk is there."""

import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import ZONE
from recorder.scenarios.steps import add_nodes, creation, play


def services(cluster: Cluster, rng: Random) -> None:
    zones, lost = rng.sample("abc", 3), rng.choice("abc")
    add_nodes(cluster, [make.node(f"node-{zone}{i}", "8", "32Gi", {ZONE: zone}) for zone in "abc" for i in (0, 1)])
    cluster.start_controllers("--controllers=persistentvolume-binder")
    for index, zone in enumerate(zones):
        for part in make.zonal_disk(f"data-db-{index}", zone):
            cluster.api.create(part)
    cluster.kubectl("wait", "pvc", "--all", "--for=jsonpath={.status.phase}=Bound", "--timeout=60s")
    cluster.start_scheduler({}, scores=False)
    db = make.workload("StatefulSet", "db", 3, make.template("db", "1", "4Gi"))
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}}
    db["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
    web = make.workload("Deployment", "web", rng.randint(9, 14), make.template("web", "1", "1Gi"))
    web["spec"]["minReadySeconds"] = 2

    def remove_zone() -> None:
        cluster.kubectl("drain", f"--selector={ZONE}={lost}", "--timeout=30s")
        cluster.kubectl("delete", "nodes", f"--selector={ZONE}={lost}")

    play(
        [
            (0, creation(cluster, db)),
            (2, creation(cluster, web)),
            (4, creation(cluster, make.workload("Deployment", "api", 4, make.template("api", "2", "2Gi")))),
            (10, lambda: cluster.kubectl("set", "image", "deployment/web", "main=app:2")),
            (30, lambda: cluster.kubectl("set", "resources", "deployment/api", "--requests=cpu=12")),
            (40, creation(cluster, make.node("node-large", "32", "128Gi", {ZONE: min(set("abc") - {lost})}))),
            (50, remove_zone),
            (rng.randint(70, 80), creation(cluster, make.node(f"node-{lost}2", "8", "32Gi", {ZONE: lost}))),
        ]
    )
    time.sleep(8)
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deployments,replicasets,statefulsets,pv,pvc", "-o", "yaml"
    )
