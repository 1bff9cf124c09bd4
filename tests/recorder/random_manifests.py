"""Seeded nodes and pod specs that between them use most of the scheduler's rules."""

from random import Random

from recorder import manifests as make
from recorder.objects import GPU, HOSTNAME, PREFERRED, REQUIRED, ZONE, Json

APPS = ["web", "api", "cache", "db", "worker", "train"]
IMAGE_BYTES = {"web:1": 180e6, "api:1": 420e6, "db:1": 760e6, "train:1": 4200e6}


def random_node(rng: Random, index: int) -> Json:
    cpu, memory = rng.choice([("3920m", "15032384Ki"), ("7910m", "31Gi"), ("15890m", "29Gi"), ("32", "128G")])
    gpus = rng.choice([0, 0, 0, 0, 4, 8])
    labels = {"node-pool": rng.choice(["spot", "on-demand"]), "generation": str(rng.randint(4, 7))}
    labels |= {ZONE: rng.choice("aabbc")} if rng.random() < 0.95 else {}
    labels |= {"disk": "ssd"} if rng.random() < 0.4 else {}
    made = make.node(f"node-{index:03}", cpu, memory, labels, rng.choice([12, 110, 110]), gpus)
    taints: list[Json] = [{"key": GPU, "effect": "NoSchedule"}] if gpus else []
    taints += [
        {"key": k, "value": "yes", "effect": "PreferNoSchedule"} for k in ("old", "noisy") if rng.random() < 0.15
    ]
    made["spec"] = {"taints": taints, "unschedulable": rng.random() < 0.04}
    made["status"]["images"] = [
        {"names": [n], "sizeBytes": int(b)} for n, b in IMAGE_BYTES.items() if rng.random() < 0.3
    ]
    return made


def random_containers(rng: Random, app: str) -> Json:
    def size() -> dict[str, str]:
        return {
            "cpu": rng.choice(["50m", "250m", "0.5", "1", "1500m", "3", "6"]),
            "memory": rng.choice(["128Mi", "500M", "1Gi", "1.5Gi", "4Gi", "1e10"]),
        }

    choices: list[dict[str, dict[str, str]]] = [
        {"requests": size()},
        {"limits": size()},
        {"requests": {"cpu": "200m"}},
        {},
    ]
    resources = rng.choices(choices, [14, 2, 1, 1])[0]
    main = make.container("main", f"{app}:1", **resources)
    spec: Json = {"containers": [main]}
    if rng.random() < 0.2:
        spec["containers"].append(
            make.container("proxy", "proxy:1", requests={"cpu": "100m", "ephemeral-storage": "20Gi"})
        )
    if rng.random() < 0.2:
        sidecar = make.container("logs", "logs:1", requests={"cpu": "300m", "memory": "256Mi"}) | {
            "restartPolicy": "Always"
        }
        spec["initContainers"] = rng.sample(
            [sidecar, make.container("init", "db:1", requests=size())], rng.randint(1, 2)
        )
    if rng.random() < 0.1:
        main["ports"] = [
            {"containerPort": 80, "hostPort": rng.choice([80, 443]), "protocol": rng.choice(["TCP", "UDP"])}
        ]
    if app == "train":
        main["resources"].setdefault("limits", {})[GPU] = rng.choice(["1", "1", "2", "8"])
        spec["tolerations"] = [{"key": GPU, "operator": "Exists"}]
    elif rng.random() < 0.2:
        spec["tolerations"] = [rng.choice([{"key": "old", "value": "yes"}, {"operator": "Exists"}])]
    return spec


def random_constraints(rng: Random, app: str) -> Json:
    def node_term() -> Json:
        rules = [
            {"key": ZONE, "operator": "In", "values": rng.sample("abc", 2)},
            {"key": "node-pool", "operator": "NotIn", "values": ["spot"]},
            {"key": "disk", "operator": rng.choice(["Exists", "DoesNotExist"])},
            {"key": "generation", "operator": rng.choice(["Gt", "Lt"]), "values": ["5"]},
        ]
        return {"matchExpressions": rng.sample(rules, rng.randint(1, 2))}

    def pod_term(topologies: list[str]) -> Json:
        term: Json = {
            "labelSelector": {"matchLabels": {"app": rng.choice([app, *APPS])}},
            "topologyKey": rng.choice(topologies),
        }
        return term | rng.choice([{}, {}, {"namespaces": ["default", "shop"]}, {"namespaceSelector": {}}])

    affinity: Json = {"nodeAffinity": {}, "podAffinity": {}, "podAntiAffinity": {}}
    if rng.random() < 0.2:
        affinity["nodeAffinity"][REQUIRED] = {"nodeSelectorTerms": [node_term() for _ in range(rng.randint(1, 2))]}
    if rng.random() < 0.25:
        affinity["nodeAffinity"][PREFERRED] = [
            {"weight": rng.randint(1, 100), "preference": node_term()} for _ in range(2)
        ]
    for side, topologies in (("podAffinity", [ZONE, HOSTNAME]), ("podAntiAffinity", [HOSTNAME])):
        if rng.random() < 0.06:
            affinity[side][REQUIRED] = [pod_term(topologies)]
        if rng.random() < 0.12:
            affinity[side][PREFERRED] = [{"weight": rng.randint(1, 100), "podAffinityTerm": pod_term([ZONE, HOSTNAME])}]
    spec: Json = {"affinity": {k: v for k, v in affinity.items() if v}}
    if rng.random() < 0.15:
        spec["nodeSelector"] = rng.choice([{"disk": "ssd"}, {"node-pool": "spot"}, {ZONE: "c", "disk": "ssd"}])
    if rng.random() < 0.25:
        spec["topologySpreadConstraints"] = [
            {
                "maxSkew": rng.randint(1, 3),
                "topologyKey": topology,
                "labelSelector": {"matchLabels": {"app": app}},
                "whenUnsatisfiable": rng.choice(["DoNotSchedule", "ScheduleAnyway"]),
                **rng.choice([{}, {}, {"nodeTaintsPolicy": "Honor"}, {"nodeAffinityPolicy": "Ignore"}]),
            }
            for topology in rng.sample([ZONE, HOSTNAME], rng.randint(1, 2))
        ]
    return spec
