"""Gangs under Volcano, without its webhooks."""

import os
import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import GPU, Json
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done

USUAL_TIERS: list[list[Json]] = [
    [{"name": name} for name in ("priority", "gang", "conformance")],
    [{"name": name} for name in ("overcommit", "drf", "predicates", "proportion", "nodeorder", "binpack")],
]
NODE_PLUGINS: list[Json] = [{"name": name} for name in ("predicates", "nodeorder", "binpack")]


def queue(name: str, **spec: object) -> Json:
    return {"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": name}, "spec": spec}


def start_volcano(cluster: Cluster, objects: list[Json], actions: str, tiers: list[list[Json]]) -> None:
    cluster.create_definitions("VOLCANO_CRDS")
    for obj in objects:
        cluster.api.create(obj)
    conf = {"actions": actions, "tiers": [{"plugins": tier} for tier in tiers]}
    common = [
        f"--kubeconfig={cluster.kubeconfig('addon')}",
        "--leader-elect=false",
        "--kube-api-qps=1000",
        "--kube-api-burst=1000",
    ]
    os.environ["DEBUG_SOCKET_DIR"] = str(cluster.home)  # vc-scheduler always opens a socket for its log level
    cluster.spawn("vc-controller-manager", *common)
    cluster.spawn("vc-scheduler", *common, f"--scheduler-conf={cluster.keep('volcano-scheduler.conf', conf)}")
    time.sleep(8)


def add_gpu_nodes(cluster: Cluster, count: int) -> None:
    add_nodes(cluster, [make.node(f"gpu-{i}", "64", "256Gi", {"rack": str(i // 2)}, gpus=8) for i in range(count)])
    cluster.api.create(make.priority_class("urgent", 1000))


def gpu_job(name: str, size: int, gpus: int, seconds: int, queue_name: str, priority: str = "") -> Json:
    template = make.template(name, str(4 * gpus), f"{16 * gpus}Gi", seconds, gpus)
    return make.volcano_job(name, size, template, queue_name, priority)


def elastic(job: Json, minimum: int) -> Json:
    job["spec"]["minAvailable"] = job["spec"]["tasks"][0]["minAvailable"] = minimum
    return job


def run_jobs(cluster: Cluster, rng: Random, jobs: list[Json], mean_gap_s: float) -> None:
    timeline: Timeline = []
    at = 0.0
    for job in jobs:
        at += rng.uniform(0.2, 1.8) * mean_gap_s
        timeline.append((at, creation(cluster, job)))
    play(timeline)
    wait_until_done(cluster, sum(job["spec"]["tasks"][0]["replicas"] for job in jobs), 300)


def volcano_gang(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"gpu-{i}", "64", "256Gi", {}, gpus=8) for i in range(8)])
    cluster.api.create(make.priority_class("urgent", 1000))
    queues = [queue("default", weight=1), queue("research", weight=2)]
    start_volcano(cluster, queues, "enqueue, allocate, backfill", USUAL_TIERS)
    timeline: Timeline = []
    at, pods = 0.0, 0
    for index in range(90):
        at, size, gpus = at + rng.expovariate(1.0), rng.choice([1, 2, 2, 4, 4, 8]), rng.choice([1, 2, 2])
        template = make.template(f"train-{index}", str(4 * gpus), f"{16 * gpus}Gi", rng.randint(8, 30), gpus)
        gang = make.volcano_job(
            f"train-{index:02}", size, template, rng.choice(["default", "research"]), rng.choice(["", "", "", "urgent"])
        )
        timeline.append((at, creation(cluster, gang)))
        pods += size
    play(timeline)
    wait_until_done(cluster, pods, 400)


def volcano_preempt(cluster: Cluster, rng: Random) -> None:
    """Urgent gangs take the room of elastic jobs' spare pods, except those that are not preemptable."""
    add_gpu_nodes(cluster, 6)
    sharing: list[Json] = [{"name": "drf", "enablePreemptable": False}, {"name": "proportion"}]
    tiers = [USUAL_TIERS[0], sharing + NODE_PLUGINS]
    start_volcano(cluster, [queue("default", weight=1)], "enqueue, allocate, preempt, backfill", tiers)
    jobs = []
    for index in range(60):
        if index % 3 == 2:
            size, gpus = rng.choice([(2, 2), (4, 2), (2, 4), (6, 1)])
            jobs.append(gpu_job(f"urgent-{index:02}", size, gpus, rng.randint(8, 16), "default", "urgent"))
            continue
        job = gpu_job(f"sweep-{index:02}", rng.choice([3, 4, 6]), rng.choice([1, 1, 2]), rng.randint(14, 28), "default")
        job["metadata"]["annotations"] = {"volcano.sh/preemptable": str(index % 10 != 0).lower()}
        jobs.append(elastic(job, rng.choice([1, 1, 2])))
    run_jobs(cluster, rng, jobs, 2.0)


def team_queues() -> list[Json]:
    """Two departments on 48 GPUs. Shares are stated in GPUs alone."""
    return [
        queue("root", weight=1, reclaimable=False),
        queue("science", parent="root", deserved={GPU: "32"}, capability={GPU: "40"}),
        queue("vision", parent="science", deserved={GPU: "20"}),
        queue("speech", parent="science", deserved={GPU: "12"}, capability={GPU: "24"}),
        queue("product", parent="root", deserved={GPU: "16"}, guarantee={"resource": {GPU: "4"}}),
    ]


def busiest_team(rng: Random, index: int) -> str:
    """The teams take turns to be busy, so that each borrows and is then asked to give back."""
    teams = ["vision", "product", "speech"]
    return teams[index // 10 % 3] if rng.random() < 0.7 else rng.choice(teams)


def volcano_reclaim(cluster: Cluster, rng: Random) -> None:
    """Queues in a tree borrow GPUs, and reclaim them pod by pod."""
    add_gpu_nodes(cluster, 6)
    tiers = [[*USUAL_TIERS[0], {"name": "capacity", "enableHierarchy": True}], NODE_PLUGINS]
    start_volcano(cluster, team_queues(), "enqueue, allocate, reclaim, backfill", tiers)
    jobs = []
    for index in range(60):
        size, gpus = rng.choice([(4, 1), (6, 1), (3, 2), (4, 2)])
        job = gpu_job(f"train-{index:02}", size, gpus, rng.randint(12, 26), busiest_team(rng, index))
        jobs.append(elastic(job, rng.choice([1, 1, 2])))
    run_jobs(cluster, rng, jobs, 2.0)


def volcano_gang_eviction(cluster: Cluster, rng: Random) -> None:
    """Gangs preempt and reclaim whole gangs."""
    add_gpu_nodes(cluster, 6)
    tiers = [[*USUAL_TIERS[0], {"name": "capacity", "enableHierarchy": True}], NODE_PLUGINS]
    start_volcano(cluster, team_queues(), "allocate, gangreclaim, gangpreempt, backfill", tiers)
    jobs = []
    for index in range(60):
        size, gpus = rng.choice([(2, 2), (4, 1), (3, 2), (4, 2)])
        priority = "urgent" if index % 5 == 4 else ""
        jobs.append(gpu_job(f"train-{index:02}", size, gpus, rng.randint(12, 24), busiest_team(rng, index), priority))
    run_jobs(cluster, rng, jobs, 2.0)


def hyper_node(name: str, tier: int, kind: str, selectors: list[Json]) -> Json:
    members = [{"type": kind, "selector": selector} for selector in selectors]
    return {
        "apiVersion": "topology.volcano.sh/v1alpha1",
        "kind": "HyperNode",
        "metadata": {"name": name},
        "spec": {"tier": tier, "tierName": name.split("-")[0], "members": members},
    }


def network() -> list[Json]:
    """Two blocks of two racks of two nodes, with every way to select members."""
    racks: list[list[Json]] = [
        [{"exactMatch": {"name": f"gpu-{i}"}} for i in (0, 1)],
        [{"regexMatch": {"pattern": "^gpu-[23]$"}}],
        *([{"labelMatch": {"matchLabels": {"rack": rack}}}] for rack in ("2", "3")),
    ]
    blocks = [[{"exactMatch": {"name": f"rack-{2 * block + i}"}} for i in (0, 1)] for block in (0, 1)]
    return [
        *(hyper_node(f"rack-{i}", 1, "Node", members) for i, members in enumerate(racks)),
        *(hyper_node(f"block-{i}", 2, "HyperNode", members) for i, members in enumerate(blocks)),
    ]


def volcano_topology(cluster: Cluster, rng: Random) -> None:
    """Gangs that need a rack or a block, that prefer to be close, or whose halves each need a rack."""
    add_gpu_nodes(cluster, 8)
    tiers = [USUAL_TIERS[0], [{"name": "proportion"}, *NODE_PLUGINS, {"name": "network-topology-aware"}]]
    start_volcano(cluster, [queue("default", weight=1), *network()], "enqueue, allocate, backfill", tiers)
    kinds: dict[str, tuple[list[tuple[int, int]], Json]] = {
        "rack": ([(2, 4), (3, 4), (4, 2)], {"mode": "hard", "highestTierAllowed": 1}),
        "block": ([(4, 4), (5, 4), (6, 2)], {"mode": "hard", "highestTierName": "block"}),
        "halves": ([(4, 4), (6, 2)], {"mode": "hard", "highestTierAllowed": 2}),
        "close": ([(3, 2), (4, 4)], {"mode": "soft"}),
        "free": ([(1, 2), (2, 1), (3, 1)], {}),
    }
    jobs = []
    for index in range(60):
        kind = rng.choice(["rack", "rack", "block", "halves", "close", "free", "free"])
        sizes, topology = kinds[kind]
        size, gpus = rng.choice(sizes)
        job = gpu_job(f"{kind}-{index:02}", size, gpus, rng.randint(10, 22), "default")
        job["spec"] |= {"networkTopology": topology} if topology else {}
        if kind == "halves":
            partitions = {"totalPartitions": 2, "partitionSize": size // 2, "networkTopology": kinds["rack"][1]}
            job["spec"]["tasks"][0]["partitionPolicy"] = partitions
        jobs.append(job)
    run_jobs(cluster, rng, jobs, 2.0)


def volcano_perf(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"node-{i}", "128", "1024Gi", {"type": "kwok"}) for i in range(1000)])
    start_volcano(cluster, [queue("default", weight=1)], "enqueue, allocate, backfill", USUAL_TIERS)
    for index in range(500):
        cluster.api.create(
            make.volcano_job(
                f"job-{index}", 20, make.template("perf", "1", "1Gi", 30, nodeSelector={"type": "kwok"}), "default"
            )
        )
    wait_until_done(cluster, 10000, 900)
