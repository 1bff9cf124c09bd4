"""Karpenter, with its KWOK provider, launches nodes for two waves of load, and consolidates them afterwards."""

import json
from random import Random

from recorder import manifests as make
from recorder.control_plane.booting_nodes import boot_nodes
from recorder.control_plane.cluster import Cluster
from recorder.facts.karpenter import KARPENTER_PHASES
from recorder.objects import CAPACITY_TYPE, GPU, INSTANCE_TYPE, ZONE, Json
from recorder.scenarios.steps import add_nodes, creation, play
from recorder.scenarios.waves import waves
from recorder.waiting import wait_for

FAMILY = "karpenter.kwok.sh/instance-family"
SIZES = {"large": 2, "xlarge": 4, "2xlarge": 8, "4xlarge": 16, "8xlarge": 32}
FAMILIES = {"c": (2, 0.0425), "m": (4, 0.048), "r": (8, 0.063)}  # GiB for each core, and a core's price on demand
OTHERS = {
    "t.medium": (2, 4, 0, 0.0416),
    "t.large": (2, 8, 0, 0.0832),
    "g.xlarge": (4, 16, 1, 0.526),
    "g.4xlarge": (16, 64, 1, 1.204),
    "g.12xlarge": (48, 192, 4, 3.912),
}
REGISTER_S = 3  # from a launch until the node exists


def catalogue() -> list[Json]:
    """The same for every seed. Spot prices differ by type and zone, and zone c has no GPUs."""
    sizes = {
        f"{family}.{size}": (cores, cores * gib, 0, cores * price)
        for family, (gib, price) in FAMILIES.items()
        for size, cores in SIZES.items()
    }
    rng, types = Random(0), []
    for name, (cores, gib, gpus, price) in (sizes | OTHERS).items():
        offers = [
            {
                "Price": round(price * (rng.uniform(0.3, 0.48) if market == "spot" else 1), 5),
                "Available": True,
                "Requirements": [among(CAPACITY_TYPE, market), among(ZONE, zone)],
            }
            for market in ("on-demand", "spot")
            for zone in ("ab" if gpus else "abc")
        ]
        room = {
            "cpu": str(cores),
            "memory": f"{gib}Gi",
            "pods": str(min(110, 14 * cores + 1)),
            "ephemeral-storage": "100Gi",
        }
        types.append(
            {
                "name": name,
                "architecture": "amd64",
                "operatingSystems": ["linux"],
                "resources": room | ({GPU: str(gpus)} if gpus else {}),
                "offerings": offers,
            }
        )
    return types


def price_table(types: list[Json]) -> str:
    rows = [
        (
            one["name"],
            *(rule["values"][0] for rule in offer["Requirements"]),
            offer["Price"],
            one["resources"]["cpu"],
            one["resources"]["memory"],
            one["resources"].get(GPU, 0),
            one["resources"]["pods"],
        )
        for one in types
        for offer in one["offerings"]
    ]
    return "".join(
        ",".join(map(str, row)) + "\n"
        for row in [("instance_type", "capacity_type", "zone", "price", "cpu", "memory", "gpus", "pods"), *rows]
    )


def among(label: str, *values: str) -> Json:
    return {"key": label, "operator": "In", "values": list(values)}


def pools(rng: Random) -> list[Json]:
    def pool(
        name: str, rules: list[Json], policy: str, after: int, budgets: list[Json], taints: list[Json], **spec: object
    ) -> Json:
        node = {
            "requirements": rules,
            "nodeClassRef": {"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "default"},
        }
        disruption = {"consolidationPolicy": policy, "consolidateAfter": f"{after}s", "budgets": budgets}
        return {
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodePool",
            "metadata": {"name": name},
            "spec": {
                "template": {"spec": node | ({"taints": taints} if taints else {})},
                "disruption": disruption,
                **spec,
            },
        }

    small = {"key": "karpenter.kwok.sh/instance-cpu", "operator": "Lt", "values": ["17"]}
    return [
        {
            "apiVersion": "karpenter.kwok.sh/v1alpha1",
            "kind": "KWOKNodeClass",
            "metadata": {"name": "default"},
            "spec": {"nodeRegistrationDelay": f"{REGISTER_S}s"},
        },
        pool(
            "spot",
            [among(CAPACITY_TYPE, "spot"), among(FAMILY, *FAMILIES), small],
            "WhenEmptyOrUnderutilized",
            rng.choice([10, 15]),
            [{"nodes": "50%"}],
            [],
            weight=50,
            limits={"cpu": rng.choice([64, 72, 80])},
        ),
        pool(
            "on-demand",
            [among(CAPACITY_TYPE, "on-demand"), among(FAMILY, *FAMILIES, "t"), small],
            "WhenEmptyOrUnderutilized",
            rng.choice([15, 20]),
            [{"nodes": "3"}, {"nodes": "2", "reasons": ["Underutilized"]}],
            [],
            weight=10,
            limits={"cpu": 400},
        ),
        pool(
            "gpu",
            [among(CAPACITY_TYPE, "on-demand", "spot"), among(FAMILY, "g")],
            "WhenEmpty",
            rng.choice([10, 20]),
            [{"nodes": "100%"}],
            [{"key": GPU, "effect": "NoSchedule"}],
            limits={GPU: 16},
        ),
    ]


def services(rng: Random) -> dict[str, tuple[Json, list[int]]]:
    """Each Deployment's pod, and its replicas in each phase."""

    def sizes(*spans: tuple[int, int]) -> list[int]:
        return [rng.randint(*span) for span in spans]

    zones = [
        {
            "maxSkew": 1,
            "topologyKey": ZONE,
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": {"matchLabels": {"app": "web"}},
        }
    ]
    return {
        "web": (
            make.template(
                "web",
                rng.choice(["750m", "1", "1250m"]),
                rng.choice(["1Gi", "2Gi", "3Gi"]),
                topologySpreadConstraints=zones,
            ),
            sizes((6, 9), (24, 33), (6, 9), (15, 21), (3, 5)),
        ),
        "api": (
            make.template(
                "api", rng.choice(["1500m", "2"]), rng.choice(["3Gi", "6Gi"]), nodeSelector={CAPACITY_TYPE: "on-demand"}
            ),
            sizes((3, 5), (12, 18), (3, 5), (8, 11), (1, 2)),
        ),
        "cache": (
            make.template("cache", "500m", rng.choice(["5Gi", "7Gi"])),
            sizes((2, 3), (6, 9), (2, 3), (4, 6), (1, 2)),
        ),
        "worker": (
            make.template("worker", rng.choice(["2500m", "3"]), "4Gi"),
            sizes((0, 0), (10, 15), (1, 2), (6, 10), (0, 0)),
        ),
    }


def jobs(rng: Random) -> list[tuple[float, Json]]:
    """They arrive in the peaks and end soon after. One pod that must not be disrupted outlasts the trough."""
    ledger = make.template("ledger", "1", "2Gi", rng.randint(265, 285), nodeSelector={CAPACITY_TYPE: "on-demand"})
    ledger["metadata"]["annotations"]["karpenter.sh/do-not-disrupt"] = "true"
    made = [(45.0, make.job("ledger", 1, ledger))]
    for index, at in enumerate((61, 65, 69, 73, 77, 321, 325, 329, 333)):
        seconds = rng.randint(35, 55)
        if index % 2:
            name, size = f"train-{index}", rng.randint(1, 3)
            template = make.template(
                name, rng.choice(["3", "6"]), "12Gi", seconds, 1, tolerations=[{"key": GPU, "operator": "Exists"}]
            )
        else:
            name, size = f"batch-{index}", rng.randint(2, 6)
            template = make.template(name, rng.choice(["1", "2", "3"]), rng.choice(["2Gi", "8Gi"]), seconds)
        made.append((at, make.job(name, size, template)))
    return made


def karpenter(cluster: Cluster, rng: Random) -> None:
    types = catalogue()
    cluster.files |= {"instance-types.json": json.dumps(types, indent=1) + "\n", "prices.csv": price_table(types)}
    (cluster.home / "instance-types.json").write_text(cluster.files["instance-types.json"])
    cluster.create_definitions("KARPENTER_CRDS")
    cluster.apply("nodepools.yaml", pools(rng))
    # The provider gives a node the requests of its first pods as its capacity, which would make nonsense of the limits.
    boot_nodes(
        cluster,
        rng.randint(6, 9),
        lambda node: next(
            one["resources"] for one in types if one["name"] == node["metadata"]["labels"][INSTANCE_TYPE]
        ),
    )
    system = make.node("system-0", "2", "8Gi", {ZONE: "a", INSTANCE_TYPE: "m.large", "node-pool": "system"})
    system["spec"]["taints"] = [{"key": "CriticalAddonsOnly", "effect": "NoSchedule"}]
    cluster.api.create(system)
    cluster.use_service_account("karpenter")
    cluster.spawn(
        "karpenter", "--disable-leader-election", f"--instance-types-file-path={cluster.home}/instance-types.json"
    )
    cluster.start_controllers(
        "--controllers=pod-garbage-collector-controller", "--kube-api-qps=200", "--kube-api-burst=400"
    )
    cluster.start_scheduler({}, scores=False)
    wait_for("Karpenter", lambda: cluster.logged("karpenter", "Starting workers"))
    cluster.kubectl("wait", "nodepools", "--all", "--for=condition=Ready", "--timeout=60s")
    add_nodes(cluster, [])
    play([*waves(cluster, services(rng), KARPENTER_PHASES), *((at, creation(cluster, job)) for at, job in jobs(rng))])
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deployments,replicasets,daemonsets,jobs,pdb,nodepools,nodeclaims", "-A", "-o", "yaml"
    )
    cluster.pack_log("karpenter", lambda line: '"message":"Starting' not in line)
