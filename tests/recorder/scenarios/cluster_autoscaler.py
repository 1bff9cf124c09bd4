"""Cluster Autoscaler, with its KWOK provider and short timers, follows two waves of load with three node groups."""

import os
import re
from random import Random

import yaml

from recorder import manifests as make
from recorder.control_plane.booting_nodes import boot_nodes
from recorder.control_plane.cluster import Cluster
from recorder.facts.cluster_autoscaler import CLUSTER_AUTOSCALER_PHASES, NODE_GROUPS
from recorder.objects import HOSTNAME, INSTANCE_TYPE, Json
from recorder.scenarios.steps import add_nodes, creation, play
from recorder.scenarios.waves import waves
from recorder.waiting import wait_for

GROUP = "cluster-autoscaler.kwok.nodegroup"
DECISION = re.compile(
    r"\] (?:Scale-up:|Scale-down:|Final scale-up plan|Best option|Estimated"
    r"|Node \S+ (?:cannot be removed|is not suitable|may be removed))"
)


def group_node(group: str, name: str, low: int, high: int) -> Json:
    kind, cpu, memory, _ = NODE_GROUPS[group]
    node = make.node(name, cpu, memory, {"node-pool": group, INSTANCE_TYPE: kind})
    notes = {"name": group, "min-count": low, "desired-count": low, "max-count": high}
    node["metadata"]["annotations"] = {f"{GROUP}/{note}": str(value) for note, value in notes.items()} | {
        "kwok.x-k8s.io/node": "fake"
    }
    node["spec"]["providerID"] = f"kwok:{name}"
    return node


def start_autoscaler(cluster: Cluster, limits: dict[str, tuple[int, int]], timers: dict[str, str]) -> None:
    templates = [group_node(group, group, *sizes) for group, sizes in limits.items()]
    for template in templates:
        del template["metadata"]["labels"][HOSTNAME], template["status"]["conditions"]
    cluster.files["node-groups.yaml"] = yaml.safe_dump_all(templates, sort_keys=False)
    cluster.files["prices.csv"] = "instance_type,price\n" + "".join(
        f"{kind},{price}\n" for kind, _, _, price in NODE_GROUPS.values()
    )
    provider = {
        "apiVersion": "v1alpha1",
        "readNodesFrom": "configmap",
        "configmap": {"name": "kwok-provider-templates"},
        "nodegroups": {"fromNodeLabelKey": "node-pool"},
        "nodes": {"skipTaint": True},
    }
    for name, text in (("config", yaml.safe_dump(provider)), ("templates", cluster.files["node-groups.yaml"])):
        cluster.api.create(
            {
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": {"name": f"kwok-provider-{name}", "namespace": "kube-system"},
                "data": {name: text},
            }
        )
    os.environ.update(KWOK_PROVIDER_MODE="local", POD_NAMESPACE="kube-system")
    flags = ["--cloud-provider=kwok", *(f"--{name}={value}" for name, value in timers.items())]
    cluster.files["cluster-autoscaler.flags"] = "".join(f"{flag}\n" for flag in flags)
    cluster.spawn(
        "cluster-autoscaler",
        *flags,
        f"--kubeconfig={cluster.use_service_account('cluster-autoscaler')}",
        "--address=127.0.0.1:0",
        "--leader-elect=false",
        "--v=4",
    )


def cluster_autoscaler(cluster: Cluster, rng: Random) -> None:
    def sizes(*spans: tuple[int, int]) -> list[int]:
        return [rng.randint(*span) for span in spans]

    limits = {"general": (2, rng.randint(5, 7)), "compute": (0, rng.randint(3, 4)), "memory": (0, 5)}
    boot_nodes(cluster, rng.randint(12, 18), lambda node: dict(node["status"]["capacity"]))
    add_nodes(cluster, [group_node("general", f"general-{i}", *limits["general"]) for i in range(2)])
    start_autoscaler(
        cluster,
        limits,
        {
            "scale-down-unneeded-time": rng.choice(["25s", "35s"]),
            "scale-down-delay-after-add": "45s",
            "unremovable-node-recheck-timeout": "30s",
        },
    )
    cluster.start_controllers(
        "--controllers=pod-garbage-collector-controller", "--kube-api-qps=200", "--kube-api-burst=400"
    )
    cluster.start_scheduler({}, scores=False)
    wait_for("the autoscaler", lambda: cluster.logged("cluster-autoscaler", "Starting main loop"))
    add_nodes(cluster, [])
    services = {
        "web": (
            make.template("web", rng.choice(["750m", "1"]), "2Gi"),
            sizes((6, 9), (24, 32), (6, 9), (15, 21), (3, 5)),
        ),
        "api": (
            make.template("api", rng.choice(["1500m", "2"]), "3Gi"),
            sizes((3, 5), (10, 14), (3, 5), (7, 10), (1, 2)),
        ),
        "cache": (
            make.template("cache", "1", rng.choice(["10Gi", "14Gi"])),
            sizes((2, 3), (9, 12), (2, 3), (5, 7), (1, 2)),
        ),
        "worker": (
            make.template("worker", rng.choice(["2500m", "3"]), "4Gi"),
            sizes((0, 0), (8, 12), (1, 2), (5, 8), (0, 0)),
        ),
    }
    ledger = make.template("ledger", "1", "2Gi", rng.randint(180, 200))
    ledger["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "false"
    jobs = [(44, make.job("ledger", 1, ledger))]
    for index, at in enumerate((63, 69, 75, 243, 249)):
        pod_template = make.template(
            f"batch-{index}",
            *rng.choice([("1", "12Gi"), ("2", "2Gi"), ("5", "6Gi"), ("2", "20Gi")]),
            rng.randint(25, 40),
        )
        jobs.append((at, make.job(f"batch-{index}", rng.randint(2, 4), pod_template)))
    play([*waves(cluster, services, CLUSTER_AUTOSCALER_PHASES), *((at, creation(cluster, job)) for at, job in jobs)])
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deployments,replicasets,daemonsets,jobs,pdb", "-A", "-o", "yaml"
    )
    cluster.pack_log("cluster-autoscaler", DECISION.search)
