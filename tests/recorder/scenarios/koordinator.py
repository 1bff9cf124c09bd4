"""Koordinator's descheduler moves services to cheaper nodes with CustomPriority, while Jobs wait for room.

kube-scheduler places the pods, so the PodMigrationJobs evict directly: only koord-scheduler places Reservations.
"""

from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import Json
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done
from recorder.waiting import wait_for

POOL = "node-pool"
RESERVED_NODES_JOIN_S = 15


def pool(name: str, count: int) -> list[Json]:
    return [make.node(f"{name}-{i}", "16", "64Gi", {POOL: name}) for i in range(count)]


def start_descheduler(cluster: Cluster, tiers: list[str], plugin: Json, controller: Json) -> None:
    order = [{"name": tier, "nodeSelector": {"matchLabels": {POOL: tier}}} for tier in tiers]
    config = {
        "apiVersion": "descheduler/v1alpha2",
        "kind": "DeschedulerConfiguration",
        "deschedulingInterval": "10s",
        "profiles": [
            {
                "name": "koord-descheduler",
                "plugins": {"balance": {"enabled": [{"name": "CustomPriority"}]}},
                "pluginConfig": [
                    {"name": "MigrationController", "args": {"defaultJobMode": "EvictDirectly", **controller}},
                    {"name": "CustomPriority", "args": {"evictionOrder": order, **plugin}},
                ],
            }
        ],
    }
    cluster.keep("descheduler.yaml", config)
    local = {
        **config,
        "clientConnection": {"kubeconfig": str(cluster.use_service_account("koord-descheduler"))},
        "leaderElection": {"leaderElect": False},
        "healthzBindAddress": "127.0.0.1:10251",
        "metricsBindAddress": "127.0.0.1:10251",
    }
    cluster.create_definitions("KOORDINATOR_CRDS")
    cluster.start_controllers()
    cluster.start_scheduler({}, scores=False)
    # Last, so that its passes fall at the same times of the workload in every run.
    cluster.spawn("koord-descheduler", f"--config={cluster.write('koord.yaml', local)}", "--secure-port=0")
    wait_for("the descheduler", lambda: cluster.logged("koord-descheduler", "Starting workers"), 120)


def services(cluster: Cluster, sizes: dict[str, tuple[int, str]]) -> Timeline:
    """`db` is a StatefulSet, and `cart` has a budget."""
    objects = [
        make.workload("StatefulSet" if app == "db" else "Deployment", app, replicas, make.template(app, cpu, "2Gi"))
        for app, (replicas, cpu) in sizes.items()
    ]
    objects.append(make.budget("cart", maxUnavailable=1))
    return [(index, creation(cluster, obj)) for index, obj in enumerate(objects)]


def play_with_jobs(
    cluster: Cluster, rng: Random, timeline: Timeline, arrivals: list[float], cpu: str, **spec: object
) -> None:
    pods = 0
    for index, arrival in enumerate(arrivals):
        name, size = f"batch-{index:02}", rng.randint(1, 3)
        template = make.template(name, cpu, "4Gi", rng.randint(12, 26), 0, **spec)
        timeline.append((arrival, creation(cluster, make.job(name, size, template))))
        pods += size
    play(timeline)
    wait_until_done(cluster, pods, 400)


def best_effort(cluster: Cluster, rng: Random) -> None:
    """The Jobs need the on-demand nodes, which the services fill. So they wait for the evictions."""
    add_nodes(cluster, pool("on-demand", 4))
    start_descheduler(cluster, ["on-demand", "reserved"], {}, {"objectLimiters": {"workload": {"duration": "45s"}}})
    sizes = {
        "search": (5, "2"),
        "db": (4, "2"),
        "api": (8, "1500m"),
        "web": (12, "1"),
        "cart": (6, "1"),
        "feed": (20, "500m"),
        "admin": (1, "1"),
    }
    timeline = services(cluster, sizes)
    timeline += [(RESERVED_NODES_JOIN_S, creation(cluster, node)) for node in pool("reserved", 3)]
    play_with_jobs(cluster, rng, timeline, [12 + 2.5 * i for i in range(50)], "2", nodeSelector={POOL: "on-demand"})


def drain_node(cluster: Cluster, rng: Random) -> None:
    """Two tiers are drained into a third. Jobs then come, and wait because the drained nodes stay cordoned."""
    add_nodes(cluster, pool("spot", 3) + pool("on-demand", 3))
    limits = {
        "maxMigratingPerNode": 4,
        "maxMigratingPerWorkload": "50%",
        "maxUnavailablePerWorkload": "50%",
        "objectLimiters": {"workload": {"duration": "20s", "burst": 3}},
    }
    start_descheduler(cluster, ["spot", "on-demand", "reserved"], {"mode": "DrainNode", "autoCordon": True}, limits)
    sizes = {
        "search": (4, "1500m"),
        "db": (4, "1"),
        "api": (8, "750m"),
        "web": (12, "500m"),
        "cart": (6, "500m"),
        "feed": (20, "250m"),
        "admin": (1, "1"),
    }
    timeline = services(cluster, sizes)
    timeline += [(RESERVED_NODES_JOIN_S, creation(cluster, node)) for node in pool("reserved", 3)]
    play_with_jobs(cluster, rng, timeline, [100 + i for i in range(30)], "1")
