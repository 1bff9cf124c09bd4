"""Jobs overfill the nodes, while a Deployment is scaled, two nodes join and one is drained."""

from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import ZONE, Json
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, scaling, wait_until_done


def busy(cluster: Cluster, rng: Random) -> None:
    def node(i: int) -> Json:
        return make.node(f"node-{i:02}", "8" if i % 2 else "16", "64Gi", {ZONE: "abc"[i % 3]})

    def drain() -> None:
        cluster.kubectl("drain", "node-03", "--ignore-daemonsets", "--force", "--timeout=60s")

    add_nodes(cluster, [node(i) for i in range(12)])
    cluster.api.create(make.priority_class("service", 1000))
    cluster.start_controllers("--kube-api-qps=200", "--kube-api-burst=400")
    cluster.start_scheduler({}, scores=False)
    agent = make.workload(
        "DaemonSet",
        "agent",
        0,
        make.template("agent", "200m", "128Mi", priorityClassName="system-node-critical"),
        "kube-system",
    )
    del agent["spec"]["replicas"]
    web = make.workload("Deployment", "web", 10, make.template("web", "2", "4Gi", priorityClassName="service"))
    timeline: Timeline = [(0.0, creation(cluster, agent)), (1.0, creation(cluster, web)), (110.0, drain)]
    timeline += [(at, scaling(cluster, "web", n)) for at, n in ((45, 22), (90, 8))]
    timeline += [(70, creation(cluster, node(i))) for i in (12, 13)]
    at, pods = 2.0, 0
    for index in range(130):
        at, size = at + rng.expovariate(1.15), rng.choice([1, 1, 2, 4, 8, 12])
        template = make.template(
            f"job-{index}", rng.choice(["500m", "1", "2", "4", "6"]), rng.choice(["1Gi", "8Gi"]), rng.randint(4, 18)
        )
        timeline.append((at, creation(cluster, make.job(f"job-{index:03}", size, template))))
        pods += size
    play(timeline)
    wait_until_done(cluster, pods, 400)
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deployments,replicasets,daemonsets,priorityclasses", "-A", "-o", "yaml"
    )
