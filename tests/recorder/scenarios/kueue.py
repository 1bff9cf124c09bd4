"""Kueue admits three teams' Jobs: by borrowing and reclaiming, or by fair shares within a topology."""

import base64
import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.api import object_path
from recorder.control_plane.cluster import Cluster
from recorder.objects import GPU, HOSTNAME, KUEUE_GROUP, Json, condition
from recorder.scenarios.steps import add_nodes, creation, play
from recorder.waiting import wait_for

KUEUE_NAMESPACE = "kueue-system"
BLOCK, RACK = "topology.example.com/block", "topology.example.com/rack"
PRIORITIES = {"low": 10, "normal": 100, "high": 1000}
JOBS = 48
GAP_S = 4  # between arrivals


def kueue_object(kind: str, name: str, **fields: object) -> Json:
    return {"apiVersion": f"{KUEUE_GROUP}/v1beta2", "kind": kind, "metadata": {"name": name}, **fields}


def team(name: str, quotas: dict[str, list[Json]], **spec: object) -> list[Json]:
    """A namespace, its LocalQueue, and the ClusterQueue behind it."""
    fields: Json = {"cohortName": "company", "namespaceSelector": {}, "resourceGroups": resource_groups(quotas)}
    queue = kueue_object("ClusterQueue", name, spec=fields | spec)
    local = kueue_object("LocalQueue", "jobs", spec={"clusterQueue": name})
    local["metadata"]["namespace"] = name
    return [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}, queue, local]


def resource_groups(quotas: dict[str, list[Json]]) -> list[Json]:
    flavors = [{"name": flavor, "resources": resources} for flavor, resources in quotas.items()]
    return [{"coveredResources": [resource["name"] for resource in next(iter(quotas.values()))], "flavors": flavors}]


def queued_job(name: str, namespace: str, priority: str, pods: int, template: Json) -> Json:
    """Created suspended, as Kueue's webhook would leave it."""
    job = make.job(name, pods, template)
    job["metadata"] |= {
        "namespace": namespace,
        "labels": {f"{KUEUE_GROUP}/queue-name": "jobs", f"{KUEUE_GROUP}/priority-class": priority},
    }
    job["spec"]["suspend"] = True
    return job


def start_kueue(cluster: Cluster, config: Json) -> None:
    """Kueue starts once it has given its certificate to the definitions, and finds it on disk."""

    def newest_only(definition: Json) -> Json:
        hook = {
            "clientConfig": {
                "service": {"namespace": KUEUE_NAMESPACE, "name": "kueue-webhook-service", "path": "/convert"}
            },
            "conversionReviewVersions": ["v1"],
        }
        definition["spec"] |= {
            "versions": [version for version in definition["spec"]["versions"] if version["storage"]],
            "conversion": {"strategy": "Webhook", "webhook": hook},
        }
        return definition

    def certificate() -> Json:
        time.sleep(0.5)
        return dict(cluster.api.call("GET", object_path(secret)).get("data") or {})

    cluster.create_definitions("KUEUE_CRDS", newest_only)
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "kueue-webhook-server-cert", "namespace": KUEUE_NAMESPACE},
    }
    cluster.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": KUEUE_NAMESPACE}})
    cluster.api.create(secret)
    config = {
        "apiVersion": f"config.{KUEUE_GROUP}/v1beta2",
        "kind": "Configuration",
        "integrations": {"frameworks": ["batch/job"]},
        **config,
    }
    cluster.keep("kueue.yaml", config)
    (mount := cluster.home / "kueue").mkdir()
    workers = {
        "Job.batch": 5,
        "Pod": 5,
        f"Workload.{KUEUE_GROUP}": 10,
        f"LocalQueue.{KUEUE_GROUP}": 5,
        f"ClusterQueue.{KUEUE_GROUP}": 5,
    }  # as released
    local = {
        **config,
        "health": {"healthProbeBindAddress": "0"},
        "metrics": {"bindAddress": "0"},
        "leaderElection": {"leaderElect": False},
        "webhook": {"host": "127.0.0.1", "certDir": str(mount)},
        "controller": {"groupKindConcurrency": workers},
    }
    cluster.use_service_account("kueue")
    cluster.spawn(
        "kueue", f"--config={cluster.write('kueue-local.yaml', local)}", "--feature-gates=VisibilityOnDemand=false"
    )
    cluster.start_controllers("--kube-api-qps=200", "--kube-api-burst=400")
    for name, content in wait_for("the certificate", certificate).items():
        (mount / name).write_bytes(base64.b64decode(content))
    cluster.start_scheduler({}, scores=False)
    wait_for("Kueue", lambda: cluster.logged("kueue", "Starting manager"))


def run(cluster: Cluster, queues: list[Json], jobs: list[Json]) -> None:
    def all_complete() -> bool:
        time.sleep(5)
        return all(condition(job, "Complete") for job in cluster.api.call("GET", "/apis/batch/v1/jobs")["items"])

    cluster.apply(
        "queues.yaml",
        [*(kueue_object("WorkloadPriorityClass", name, value=value) for name, value in PRIORITIES.items()), *queues],
    )
    cluster.kubectl("wait", "clusterqueues", "--all", "--for=condition=Active", "--timeout=60s")
    time.sleep(8)
    play([(GAP_S * index, creation(cluster, job)) for index, job in enumerate(jobs)])
    wait_for("every Job", all_complete, 400)
    kinds = (
        "nodes,namespaces,pods,jobs,workloads,localqueues,clusterqueues,cohorts,resourceflavors,topologies,"
        "workloadpriorityclasses"
    )
    cluster.files["final.yaml"] = cluster.kubectl("get", kinds, "-A", "-o", "yaml")


def kueue(cluster: Cluster, rng: Random) -> None:
    """Two teams borrow while the third is idle; then it comes for its share. The nodes have room for all the quota."""

    def cores(nominal: int, **limits: int) -> list[Json]:
        amounts = {"nominalQuota": nominal, **limits}
        return [
            {"name": "cpu", **amounts},
            {"name": "memory", **{name: f"{4 * amount}Gi" for name, amount in amounts.items()}},
        ]

    spot = {"key": "spot", "value": "true", "effect": "NoSchedule"}
    nodes = [
        make.node(f"{pool}-{i}", "16", "64Gi", {"node-pool": pool})
        for pool, count in (("on-demand", 7), ("spot", 5))
        for i in range(count)
    ]
    add_nodes(
        cluster,
        [
            node | ({"spec": {"taints": [spot]}} if node["metadata"]["labels"]["node-pool"] == "spot" else {})
            for node in nodes
        ],
    )
    start_kueue(cluster, {})
    queues = [
        kueue_object("ResourceFlavor", "on-demand", spec={"nodeLabels": {"node-pool": "on-demand"}}),
        kueue_object("ResourceFlavor", "spot", spec={"nodeLabels": {"node-pool": "spot"}, "tolerations": [spot]}),
        *team(
            "prod",
            {
                "on-demand": cores(rng.choice([32, 36]), lendingLimit=rng.choice([20, 24])),
                "spot": cores(8, borrowingLimit=8),
            },
            preemption={"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"},
        ),
        *team(
            "research",
            {"on-demand": cores(rng.choice([20, 24]), borrowingLimit=rng.choice([16, 24])), "spot": cores(16)},
            preemption={"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "LowerPriority"},
            flavorFungibility={"whenCanBorrow": "TryNextFlavor"},
        ),
        *team(
            "batch",
            {"spot": cores(rng.choice([24, 28]), lendingLimit=12), "on-demand": cores(8, borrowingLimit=12)},
            preemption={"reclaimWithinCohort": "Any"},
            queueingStrategy="StrictFIFO",
        ),
    ]
    jobs = []
    for index in range(JOBS):
        name = f"job-{index:02}"
        namespace = rng.choices(
            ["prod", "research", "batch"], [[0, 3, 2], [5, 2, 1], [1, 3, 2], [4, 2, 1]][4 * index // JOBS]
        )[0]
        pods, cpu = rng.choice([(2, 2), (1, 6), (3, 2), (4, 2), (2, 4), (3, 3), (3, 4), (2, 6), (4, 4)])
        template = make.template(name, str(cpu), f"{cpu * rng.choice([2, 2, 4, 5])}Gi", rng.randint(28, 56))
        if namespace == "prod" and rng.random() < 0.5:
            template["spec"]["nodeSelector"] = {"node-pool": "on-demand"}
        jobs.append(queued_job(name, namespace, rng.choices(list(PRIORITIES), [3, 6, 1])[0], pods, template))
    run(cluster, queues, jobs)


def kueue_topology(cluster: Cluster, rng: Random) -> None:
    """One team floods 112 GPUs in uneven racks, and the others then take their fair shares."""

    def gpus(nominal: int) -> dict[str, list[Json]]:
        return {"gpu": [{"name": GPU, "nominalQuota": nominal}]}

    racks = dict(
        zip(
            ("b1-r1", "b1-r2", "b2-r1", "b2-r2", "b2-r3"),
            rng.sample([4, 3], 2) + rng.sample([3, 2, 2], 3),
            strict=False,
        )
    )
    add_nodes(
        cluster,
        [
            make.node(f"{rack}-h{i + 1}", "64", "512Gi", {"node-pool": "gpu", BLOCK: rack[:2], RACK: rack}, gpus=8)
            for rack, hosts in racks.items()
            for i in range(hosts)
        ],
    )
    start_kueue(
        cluster,
        {
            "fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]},
            "resources": {"excludeResourcePrefixes": ["cpu", "memory"]},
        },
    )
    teams = dict(
        zip(
            ("vision", "speech", "language"),
            zip(rng.sample([16, 16, 24], 3), rng.sample([1, 1, 2], 3), strict=False),
            strict=False,
        )
    )
    queues = [
        kueue_object(
            "Topology", "datacenter", spec={"levels": [{"nodeLabel": level} for level in (BLOCK, RACK, HOSTNAME)]}
        ),
        kueue_object("ResourceFlavor", "gpu", spec={"nodeLabels": {"node-pool": "gpu"}, "topologyName": "datacenter"}),
        kueue_object("Cohort", "company", spec={"resourceGroups": resource_groups(gpus(56))}),
    ]
    for name, (nominal, weight) in teams.items():
        queues += team(
            name,
            gpus(nominal),
            fairSharing={"weight": weight},
            preemption={"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"},
        )
    jobs = []
    for index in range(JOBS):
        name = f"job-{index:02}"
        namespace = rng.choices(list(teams), [[8, 1, 0], [2, 5, 2], [1, 2, 5], [3, 3, 2]][4 * index // JOBS])[0]
        pods, each = rng.choice(
            [(1, 2), (3, 1), (2, 2), (3, 2), (2, 4), (6, 2), (3, 4), (2, 8), (5, 4), (3, 8), (4, 8)]
        )
        template = make.template(name, str(4 * each), f"{32 * each}Gi", rng.randint(22, 46), each)
        wishes = [
            ("required", RACK),
            ("required", RACK),
            ("required", BLOCK),
            ("preferred", RACK),
            ("preferred", RACK),
            ("preferred", HOSTNAME),
            ("", ""),
        ]
        mode, level = rng.choice(wishes + [("required", HOSTNAME)] * 2 * (pods * each <= 8))
        template["metadata"]["annotations"] |= {f"{KUEUE_GROUP}/podset-{mode}-topology": level} if mode else {}
        jobs.append(queued_job(name, namespace, rng.choices(list(PRIORITIES), [2, 7, 1])[0], pods, template))
    run(cluster, queues, jobs)
