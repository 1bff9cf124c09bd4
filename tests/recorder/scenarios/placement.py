"""Pods of every kind arrive one at a time, and the scheduler logs each score."""

import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.api import object_path
from recorder.control_plane.cluster import Cluster
from recorder.objects import GPU, REQUIRED, Json, full_name
from recorder.random_manifests import APPS, random_constraints, random_containers, random_node
from recorder.scenarios.steps import SETTLE_S, add_nodes, submit_and_settle


def stepwise(cluster: Cluster, rng: Random, config: Json) -> None:
    api, nodes = cluster.api, [random_node(rng, i) for i in range(48)]
    add_nodes(cluster, nodes)
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}})
    owner = api.create(make.workload("ReplicaSet", "worker", 0, make.template("worker", "1", "1Gi")))
    schedulers = [profile["schedulerName"] for profile in config.get("profiles", [])] or ["default-scheduler"]
    cluster.start_scheduler(config)
    running: list[Json] = []
    for index in range(600):
        app = rng.choice(APPS)
        spec = random_containers(rng, app) | random_constraints(rng, app) | {"schedulerName": rng.choice(schedulers)}
        pod = make.pod(
            f"{app}-{index:03}",
            {"metadata": {"labels": {"app": app}}, "spec": spec},
            rng.choice(["default", "default", "shop"]),
        )
        if full_name(pod).startswith("default/worker"):
            pod["metadata"]["ownerReferences"] = [
                {
                    "apiVersion": "apps/v1",
                    "kind": "ReplicaSet",
                    "name": "worker",
                    "uid": owner["metadata"]["uid"],
                    "controller": True,
                }
            ]
        if submit_and_settle(cluster, pod):
            running.append(pod)
        if index % 20 == 19:
            time.sleep(SETTLE_S)
            for _ in range(4):
                api.delete_now(running.pop(rng.randrange(len(running))))
            cordon: Json = {"spec": {"unschedulable": rng.random() < 0.5}}
            relabel: Json = {"metadata": {"labels": {"disk": rng.choice(["ssd", None])}}}
            change = rng.choice([cordon, relabel])
            api.call("PATCH", object_path(rng.choice(nodes)), change)
            time.sleep(SETTLE_S)


def placement(cluster: Cluster, rng: Random) -> None:
    stepwise(cluster, rng, {})


def profiles(cluster: Cluster, rng: Random) -> None:
    def fit(strategy: Json) -> list[Json]:
        weights = [{"name": n, "weight": rng.randint(1, 5)} for n in ("cpu", "memory", GPU)]
        return [{"name": "NodeResourcesFit", "args": {"scoringStrategy": {"resources": weights, **strategy}}}]

    curve = [
        {"utilization": 0, "score": 0},
        {"utilization": rng.randint(50, 85), "score": 10},
        {"utilization": 100, "score": 3},
    ]
    stepwise(
        cluster,
        rng,
        {
            "profiles": [
                {
                    "schedulerName": "default-scheduler",
                    "pluginConfig": fit({"type": "MostAllocated"}),
                    "plugins": {
                        "score": {
                            "disabled": [{"name": "NodeResourcesBalancedAllocation"}],
                            "enabled": [{"name": "NodeResourcesFit", "weight": rng.randint(2, 9)}],
                        }
                    },
                },
                {
                    "schedulerName": "shaped",
                    "plugins": {"multiPoint": {"disabled": [{"name": "ImageLocality"}]}},
                    "pluginConfig": [
                        *fit({"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": {"shape": curve}}),
                        {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": rng.randint(2, 50)}},
                    ],
                },
            ]
        },
    )


def sampling(cluster: Cluster, rng: Random) -> None:
    api, nodes = cluster.api, [random_node(rng, i) for i in range(270)]
    rng.shuffle(nodes)
    add_nodes(cluster, nodes[:255])
    cluster.start_scheduler({"parallelism": 1})
    for index in range(300):
        app = rng.choice(APPS)
        spec = random_containers(rng, app) | random_constraints(rng, app)
        if rng.random() < 0.04:
            spec["affinity"].setdefault("nodeAffinity", {})[REQUIRED] = {
                "nodeSelectorTerms": [
                    {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [n["metadata"]["name"]]}]}
                    for n in rng.sample(nodes[100:200], 3)
                ]
            }
        submit_and_settle(cluster, make.pod(f"{app}-{index:03}", {"metadata": {"labels": {"app": app}}, "spec": spec}))
        if index % 20 == 19:
            time.sleep(0.5)
            api.create(nodes[255 + index // 20])
            if index % 40 == 39:
                api.call("DELETE", object_path(nodes[index // 20]))
            time.sleep(0.5)
