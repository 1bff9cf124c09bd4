"""Seeded patches of every type to Deployments. The responses show what each patch must do when it is logged alone."""

from random import Random

from recorder.control_plane.api import object_path
from recorder.control_plane.cluster import Cluster
from recorder.objects import HOSTNAME, ZONE, Json

DEPLOYMENTS, PATCHES_EACH = 30, 20
APPLY, STRATEGIC = "application/apply-patch+yaml", "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"


def some(rng: Random, share: float, **fields: object) -> Json:
    return {name: value for name, value in fields.items() if rng.random() < share}


def container(rng: Random, name: str, share: float) -> Json:
    requests = some(rng, 0.7, cpu=rng.choice(["0.5", "500m", "1"]), memory=rng.choice(["1024Mi", "1Gi", "2G"]))
    ports = [
        {"containerPort": port, **some(rng, 0.5, hostPort=port)} for port in rng.sample([80, 81, 82], rng.randint(1, 2))
    ]
    more = some(rng, share, resources={"requests": requests}, ports=ports)
    return {"name": name, "image": rng.choice(["app:1", "app:1", "app:2"]), **more}


def constraint(rng: Random, topology: str) -> Json:
    selector = {"matchLabels": {rng.choice(["app", "tier"]): "a"}}
    return {
        "topologyKey": topology,
        "maxSkew": rng.randint(1, 2),
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": selector,
    }


def volume(rng: Random, name: str) -> Json:
    sources: list[Json] = [
        {"emptyDir": {}},
        {"persistentVolumeClaim": {"claimName": name}},
    ]
    return {"name": name, **rng.choice(sources)}


def pod_spec(rng: Random, share: float) -> Json:
    def one_or_two(*names: str) -> list[str]:
        return rng.sample(names, rng.randint(1, 2))

    return some(
        rng,
        share,
        containers=[container(rng, name, share) for name in one_or_two("main", "proxy", "logs")],
        initContainers=[container(rng, name, share) for name in one_or_two("first", "second", "third")],
        nodeSelector={label: rng.choice("ab") for label in one_or_two("pool", "disk")},
        tolerations=[{"key": key, "operator": "Exists"} for key in one_or_two("spot", "gpu")],
        topologySpreadConstraints=[constraint(rng, topology) for topology in one_or_two(ZONE, HOSTNAME)],
        volumes=[volume(rng, name) for name in one_or_two("data", "cache")],
        priorityClassName=rng.choice(["low", "high"]),
    )


def configuration(name: str, spec: Json, **more: object) -> Json:
    template = {"metadata": {"labels": {"app": "a"}}, "spec": spec}
    body: Json = {"selector": {"matchLabels": {"app": "a"}}, "template": template, **more}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": body}


def strategic_patch(rng: Random) -> Json:
    data = volume(rng, "data")
    with_directives: list[Json] = [
        {"containers": [{"name": rng.choice(["proxy", "logs"]), "$patch": "delete"}]},
        {"topologySpreadConstraints": [{"topologyKey": ZONE, "maxSkew": 3}]},
        {"topologySpreadConstraints": [{"$patch": "replace"}, constraint(rng, ZONE)]},
        {"$setElementOrder/initContainers": [{"name": name} for name in rng.sample(["first", "second", "third"], 3)]},
        {"volumes": [{**data, "$retainKeys": sorted(data)}]},
        {"nodeSelector": {"$patch": "replace", "pool": "c"}},
        {"tolerations": None},
    ]
    return {"spec": {"template": {"spec": rng.choice([pod_spec(rng, 0.3), rng.choice(with_directives)])}}}


def patches(cluster: Cluster, rng: Random) -> None:
    def send(path: str, kind: str, manager: str, body: object) -> None:
        force = "&force=true" if kind == APPLY else ""
        cluster.api.call("PATCH", f"{path}?fieldManager={manager}{force}", body, allow=(422, 500), patch_type=kind)

    for index in range(DEPLOYMENTS):
        name = f"app-{index:02}"
        applied = configuration(name, {"containers": [container(rng, "main", 1)]})
        path = object_path(applied)
        send(path, APPLY, "owner", applied)
        for _ in range(PATCHES_EACH):
            roll = rng.random()
            if roll < 0.35:
                main = container(rng, "main", 0.6) | some(rng, 0.4, env=[{"name": "MODE", "value": rng.choice("ab")}])
                applied = configuration(name, pod_spec(rng, 0.4) | {"containers": [main]}, **some(rng, 0.5, replicas=2))
            if roll < 0.45:
                send(path, APPLY, "owner", applied)
            elif roll < 0.65:
                send(path, APPLY, rng.choice(["mesh", "policy"]), configuration(name, pod_spec(rng, 0.3)))
            elif roll < 0.9:
                send(path, STRATEGIC, "kubectl-patch", strategic_patch(rng))
            elif roll < 0.95:
                send(f"{path}/scale", STRATEGIC, "kubectl", {"spec": {"replicas": rng.randint(2, 4)}})
            else:
                image = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "app:3"}
                send(path, JSON_PATCH, "kubectl-patch", [image])
