"""Services start and stop slowly. One pool is rolled out, scaled and upgraded; in the other a node goes silent."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from random import Random

from recorder import manifests as make
from recorder.control_plane.api import Api, object_path
from recorder.control_plane.cluster import Cluster
from recorder.control_plane.slow_kubelets import PodTimes, start_slow_kubelets
from recorder.objects import Json
from recorder.scenarios.steps import add_nodes, creation, play, scaling

COST = "controller.kubernetes.io/pod-deletion-cost"
JOIN_S = 3  # from an old node's deletion to its successor


def node(name: str, pool: str) -> Json:
    return make.node(name, "8", "32Gi", {"node-pool": pool})


def service(kind: str, app: str, replicas: int, pool: str, cpu: str, **spec: object) -> Json:
    return make.workload(
        kind, app, replicas, make.template(app, cpu, "1Gi", seconds=0, gpus=0, nodeSelector={"node-pool": pool}, **spec)
    )


def workloads(rng: Random) -> list[Json]:
    def unreachable_toleration(seconds: int) -> list[Json]:
        return [
            {
                "key": "node.kubernetes.io/unreachable",
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": seconds,
            }
        ]

    web = service("Deployment", "web", rng.randint(7, 11), "general", "1")
    web["spec"] |= {
        "minReadySeconds": rng.randint(2, 4),
        "strategy": {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}},
    }
    migrate = make.container("migrate", "migrate:1", requests={"cpu": "1"})
    return [
        web,
        make.budget("web", maxUnavailable=1),
        make.budget("api", minAvailable=3),
        service("Deployment", "api", 4, "general", "1", initContainers=[migrate], terminationGracePeriodSeconds=10),
        service("Deployment", "worker", 6, "general", "500m", terminationGracePeriodSeconds=rng.randint(6, 9)),
        service("StatefulSet", "db", 3, "storage", "2", tolerations=unreachable_toleration(rng.randint(20, 30))),
        service(
            "Deployment",
            "cache",
            rng.choice([6, 9]),
            "storage",
            "500m",
            tolerations=unreachable_toleration(rng.randint(8, 14)),
        ),
        service("Deployment", "queue", 3, "storage", "500m"),
    ]  # waits the default five minutes


def lifecycle(cluster: Cluster, rng: Random) -> None:
    general = [node(f"general-{i}", "general") for i in range(rng.randint(4, 5))]
    add_nodes(cluster, general + [node(f"storage-{i}", "storage") for i in range(3)])
    kubelets = start_slow_kubelets(
        cluster,
        {
            "web": PodTimes(0, rng.choice([2.5, 3.5]), 2),
            "api": PodTimes(rng.randint(3, 4), rng.choice([3.5, 4.5]), 4),
            "worker": PodTimes(0, rng.randint(5, 7), 600),  # ignores the signal, and so uses all its grace
            "db": PodTimes(0, rng.randint(3, 5), 3),
            "cache": PodTimes(0, 1, 0.5),
            "queue": PodTimes(0, 2, 1),
        },
    )
    cluster.start_controllers("--controllers=node-lifecycle-controller,taint-eviction-controller")
    cluster.start_scheduler({}, scores=False)
    costs, silent = rng.sample([-100, -5, 10, 200, 1000], 5), f"storage-{rng.randrange(3)}"
    silent_at = rng.choice([15, 25, 35, 45])  # between heartbeats

    def set_costs() -> None:
        workers = [
            pod for _, pod in sorted(kubelets.pods.copy().items()) if pod["metadata"]["labels"]["app"] == "worker"
        ]
        for pod, cost in zip(workers, costs, strict=False):
            cluster.api.call("PATCH", object_path(pod), {"metadata": {"annotations": {COST: str(cost)}}})

    def upgrade() -> None:
        api = Api(cluster.port, "admin")
        for index, old in enumerate(general):
            cluster.kubectl("drain", old["metadata"]["name"], "--timeout=90s")
            api.call("DELETE", object_path(old))
            time.sleep(JOIN_S)
            api.create(node(f"general-{len(general) + index}", "general"))

    # Down by cost; then down while the newest are not ready; then down by crowding and age.
    more = rng.randint(0, 3)
    sizes = {at: size + more for at, size in {14: 11, 28: 8, 32: 12, 35: 9, 50: 5}.items()}
    with ThreadPoolExecutor() as threads:
        upgrading: list[Future[None]] = []
        play(
            [
                *[(0, creation(cluster, obj)) for obj in workloads(rng)],
                (12, lambda: cluster.kubectl("set", "image", "deployment/web", "main=app:2")),
                (16, lambda: cluster.kubectl("set", "image", "deployment/api", "main=app:2")),
                (25, set_costs),
                *[(at, scaling(cluster, "worker", n)) for at, n in sizes.items()],
                (silent_at, lambda: kubelets.silent.add(silent)),
                (rng.randint(60, 75), lambda: upgrading.append(threads.submit(upgrade))),
                (silent_at + rng.randint(95, 110), lambda: kubelets.revive(silent)),
            ]
        )
        upgrading[0].result()
    time.sleep(14)
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deployments,replicasets,statefulsets,pdb", "-o", "yaml"
    )
