"""A stepwise scenario for the rules that `placement` never meets."""

import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import GPU, PREFERRED, REQUIRED, ZONE, Json
from recorder.random_manifests import APPS, random_constraints, random_containers, random_node
from recorder.scenarios.steps import SETTLE_S, add_nodes, submit_and_settle


def unusual_nodes(rng: Random) -> list[Json]:
    nodes = [random_node(rng, i) for i in range(30)]
    for node in nodes:
        if rng.random() < 0.1:
            del node["metadata"]["labels"][ZONE if ZONE in node["metadata"]["labels"] else "generation"]
        if rng.random() < 0.1:
            node["spec"]["taints"].append({"key": "gone", "value": "soon", "effect": "NoExecute"})
        if rng.random() < 0.4:
            node["status"]["images"].append(
                {"names": ["reg:5000/big:latest"], "sizeBytes": rng.choice([900000000, 1500000000])}
            )
    return nodes


def start_two_profiles(cluster: Cluster) -> None:
    resources = [{"name": name, "weight": 1} for name in ("cpu", "memory", GPU, "ephemeral-storage")]
    constraints = [
        {"maxSkew": 2, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"},
        {"maxSkew": 1, "topologyKey": "disk", "whenUnsatisfiable": "ScheduleAnyway"},
    ]
    newer = {"matchExpressions": [{"key": "generation", "operator": "NotIn", "values": ["4"]}]}
    with_disk = {"matchExpressions": [{"key": "disk", "operator": "Exists"}]}
    affinity = {REQUIRED: {"nodeSelectorTerms": [newer]}, PREFERRED: [{"weight": 30, "preference": with_disk}]}
    arguments = {
        "NodeResourcesBalancedAllocation": {"resources": resources},
        "NodeResourcesFit": {"scoringStrategy": {"type": "LeastAllocated", "resources": resources}},
        "InterPodAffinity": {"ignorePreferredTermsOfExistingPods": True},
        "PodTopologySpread": {"defaultingType": "List", "defaultConstraints": constraints},
        "NodeAffinity": {"addedAffinity": affinity},
    }
    other = {
        "schedulerName": "other",
        "pluginConfig": [{"name": name, "args": args} for name, args in arguments.items()],
    }
    cluster.start_scheduler({"profiles": [{"schedulerName": "default-scheduler"}, other]})


def vary_containers(rng: Random, spec: Json) -> None:
    main = spec["containers"][0]
    if rng.random() < 0.1:
        spec["runtimeClassName"] = "vm"
    if rng.random() < 0.15:
        main["image"] = "reg:5000/big"
    if rng.random() < 0.06:
        main["resources"] = {
            "requests": rng.choice([{"cpu": "0", "memory": "0"}, {"memory": "1503238553600m"}, {"cpu": "0.0001"}])
        }
    if rng.random() < 0.15:
        spec.pop("initContainers", None)
        for container in spec["containers"]:
            container["resources"] = rng.choice(
                [{}, {}, {"requests": {"cpu": "100m"}}, {"requests": {"memory": "64Mi"}}]
            )
        spec["resources"] = rng.choice(
            [
                {"requests": {"cpu": "1", "memory": "1Gi"}},
                {"requests": {"cpu": "700m"}},
                {"requests": {"memory": "2Gi"}},
                {"limits": {"cpu": "2", "memory": "1Gi"}},
            ]
        )
    if rng.random() < 0.1:
        addresses: list[Json] = [{}, {"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.2"}, {"hostIP": "::"}]
        port: Json = {"containerPort": 90, "hostPort": 90, **rng.choice(addresses)}
        rng.choice(spec["containers"] + spec.get("initContainers", []))["ports"] = [port]


def vary_spread(rng: Random, spec: Json) -> None:
    for constraint in spec.get("topologySpreadConstraints", []):
        roll = rng.random()
        if roll < 0.3:
            constraint["matchLabelKeys"] = ["rev"]
        elif roll < 0.4:
            constraint["labelSelector"] = {}
        elif roll < 0.45:
            del constraint["labelSelector"]
        if constraint["whenUnsatisfiable"] == "DoNotSchedule" and rng.random() < 0.3:
            constraint["minDomains"] = rng.choice([2, 4])


def vary_affinity(rng: Random, spec: Json, labels: dict[str, str], nodes: list[Json]) -> None:
    if rng.random() < 0.08:
        terms = [
            {
                "matchFields": [
                    {
                        "key": "metadata.name",
                        "operator": rng.choice(["In", "In", "In", "NotIn"]),
                        "values": [rng.choice(nodes)["metadata"]["name"]],
                    }
                    for _ in range(rng.choice([1, 1, 1, 2]))
                ]
            }
            for _ in range(rng.randint(1, 3))
        ]
        spec["affinity"].setdefault("nodeAffinity", {})[REQUIRED] = {"nodeSelectorTerms": terms}
    if rng.random() < 0.06:
        labels["club"] = str(rng.randrange(12))
        club = {"labelSelector": {"matchLabels": {"club": labels["club"]}}, "topologyKey": ZONE}
        revision = {"labelSelector": {"matchLabels": {"rev": labels["rev"]}}, "topologyKey": "node-pool"}
        spec["affinity"].setdefault("podAffinity", {})[REQUIRED] = rng.choice([[club], [club, revision]])
    for side in ("podAffinity", "podAntiAffinity"):
        rules = spec["affinity"].get(side, {})
        for term in rules.get(REQUIRED, []) + [t["podAffinityTerm"] for t in rules.get(PREFERRED, [])]:
            if rng.random() < 0.4:
                term["namespaceSelector"] = rng.choice(
                    [
                        {"matchLabels": {"team": "x"}},
                        {"matchLabels": {"team": "none"}},
                        {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["x"]}]},
                    ]
                )
            if rng.random() < 0.2 and "rev" not in term["labelSelector"]["matchLabels"]:
                term[rng.choice(["matchLabelKeys", "mismatchLabelKeys"])] = ["rev"]


def corners(cluster: Cluster, rng: Random) -> None:
    api, nodes = cluster.api, unusual_nodes(rng)
    add_nodes(cluster, nodes[:24])
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"team": "x"}}})
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "lab", "labels": {"team": "y"}}})
    for app in ("web", "api"):
        api.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": {"name": app},
                "spec": {"selector": {"app": app}, "ports": [{"port": 80}]},
            }
        )
    api.call(
        "POST",
        "/apis/node.k8s.io/v1/runtimeclasses",
        {
            "apiVersion": "node.k8s.io/v1",
            "kind": "RuntimeClass",
            "metadata": {"name": "vm"},
            "handler": "vm",
            "overhead": {"podFixed": {"cpu": "250m", "memory": "120Mi"}},
        },
    )
    start_two_profiles(cluster)
    running, joined = [], 24
    for index in range(700):
        app = rng.choice(APPS)
        spec = (
            random_containers(rng, app)
            | random_constraints(rng, app)
            | {"schedulerName": rng.choice(["default-scheduler", "other"])}
        )
        labels = {"app": app, "rev": rng.choice("12")}
        vary_containers(rng, spec)
        vary_spread(rng, spec)
        vary_affinity(rng, spec, labels, nodes)
        pod = make.pod(
            f"{app}-{index:03}",
            {"metadata": {"labels": labels}, "spec": spec},
            rng.choice(["default", "default", "shop", "lab"]),
        )
        if rng.random() < 0.1:
            pod["metadata"]["finalizers"] = ["example.com/hold"]
        if submit_and_settle(cluster, pod):
            running.append(pod)
        if index % 20 == 19:
            time.sleep(SETTLE_S * 2)
            for _ in range(9):
                api.delete_now(running.pop(rng.randrange(len(running))))
            if index % 80 == 79 and joined < 30:
                api.create(nodes[joined])
                joined += 1
            time.sleep(SETTLE_S * 3)
