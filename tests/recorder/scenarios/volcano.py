"""Gangs under Volcano, without its webhooks."""

import os
import time
from pathlib import Path
from random import Random

import yaml

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done


def start_volcano(cluster: Cluster, queues: dict[str, int]) -> None:
    for definition in Path(os.environ["VOLCANO_CRDS"]).glob("*.yaml"):
        cluster.api.create(next(doc for doc in yaml.safe_load_all(definition.read_text()) if doc))
    time.sleep(3)
    for name, weight in queues.items():
        cluster.api.create(
            {
                "apiVersion": "scheduling.volcano.sh/v1beta1",
                "kind": "Queue",
                "metadata": {"name": name},
                "spec": {"weight": weight},
            }
        )
    tiers = [
        ["priority", "gang", "conformance"],
        ["overcommit", "drf", "predicates", "proportion", "nodeorder", "binpack"],
    ]
    conf = {
        "actions": "enqueue, allocate, backfill",
        "tiers": [{"plugins": [{"name": p} for p in tier]} for tier in tiers],
    }
    common = [
        f"--kubeconfig={cluster.kubeconfig('addon')}",
        "--leader-elect=false",
        "--kube-api-qps=1000",
        "--kube-api-burst=1000",
    ]
    cluster.spawn("vc-controller-manager", *common)
    cluster.spawn("vc-scheduler", *common, f"--scheduler-conf={cluster.keep('volcano-scheduler.conf', conf)}")
    time.sleep(8)


def volcano_gang(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"gpu-{i}", "64", "256Gi", {}, gpus=8) for i in range(8)])
    cluster.api.create(make.priority_class("urgent", 1000))
    start_volcano(cluster, {"default": 1, "research": 2})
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


def volcano_perf(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"node-{i}", "128", "1024Gi", {"type": "kwok"}) for i in range(1000)])
    start_volcano(cluster, {"default": 1})
    for index in range(500):
        cluster.api.create(
            make.volcano_job(
                f"job-{index}", 20, make.template("perf", "1", "1Gi", 30, nodeSelector={"type": "kwok"}), "default"
            )
        )
    wait_until_done(cluster, 10000, 900)
