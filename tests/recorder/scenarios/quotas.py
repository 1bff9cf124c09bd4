"""Namespaces ask for more than their quotas, on a cluster with room for all: only admission holds pods back."""

from functools import partial
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import GPU, Json
from recorder.scenarios.steps import add_nodes, creation, play, wait_until_done


def core(kind: str, name: str, namespace: str, spec: Json) -> Json:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def rules() -> list[Json]:
    urgent = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["urgent"]}]}
    defaults = {
        "type": "Container",
        "defaultRequest": {"cpu": "500m", "memory": "512Mi"},
        "default": {"cpu": "1", "memory": "1Gi"},
        "max": {"cpu": "4"},
    }
    return [
        core("ResourceQuota", "compute", "research", {"hard": {"requests.cpu": "24", f"requests.{GPU}": "8"}}),
        core("ResourceQuota", "pods", "batch", {"hard": {"pods": "16"}}),
        core("ResourceQuota", "urgent", "batch", {"hard": {"cpu": "2"}, "scopeSelector": urgent}),
        core("ResourceQuota", "compute", "shop", {"hard": {"requests.cpu": "10", "limits.memory": "24Gi"}}),
        *[core("LimitRange", "defaults", namespace, {"limits": [defaults]}) for namespace in ("batch", "shop")],
    ]


def sized(template: Json, **resources: dict[str, str]) -> Json:
    template["spec"]["containers"][0]["resources"] = resources
    return template


def jobs(rng: Random) -> list[tuple[float, Json]]:
    made = []
    for index in range(44):
        name, seconds = f"job-{index:02}", rng.randint(5, 12)
        if index % 2:
            namespace, size = "research", rng.choice([1, 2, 2, 4, 6])
            template = make.template(name, rng.choice(["1", "2", "4"]), "4Gi", seconds, rng.choice([0, 1, 1, 2]))
        else:
            namespace, size = "batch", rng.choice([2, 4, 6, 8, 10])
            choices: list[Json] = [{}, {}, {"requests": {"cpu": "250m"}}, {"limits": {"cpu": "1"}}]
            template = sized(make.template(name, "", "", seconds), **rng.choice(choices))
            template["spec"] |= {"priorityClassName": "urgent"} if index % 8 == 2 else {}
        job = make.job(name, size, template)
        job["metadata"]["namespace"] = namespace
        made.append((rng.uniform(0, 60), job))
    return made


def quotas(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"node-{i}", "32", "128Gi", {}, gpus=8) for i in range(4)])
    cluster.api.create(make.priority_class("urgent", 1000))
    for namespace in ("research", "batch", "shop"):
        cluster.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    for rule in rules():
        cluster.api.create(rule)
    cluster.start_controllers("--controllers=resourcequota-controller", "--kube-api-qps=200", "--kube-api-burst=400")
    cluster.kubectl("wait", "resourcequotas", "--all", "-A", "--for=jsonpath={.status.used}", "--timeout=60s")
    cluster.start_scheduler({}, scores=False)

    def deployment(app: str, replicas: int, namespace: str, **resources: dict[str, str]) -> Json:
        return make.workload("Deployment", app, replicas, sized(make.template(app, "", ""), **resources), namespace)

    def shop(*words: str) -> None:
        cluster.kubectl("--namespace=shop", *words)

    work = jobs(rng)
    play(
        [
            *[(at, creation(cluster, job)) for at, job in work],
            (0, creation(cluster, deployment("web", 8, "shop"))),  # takes the defaults
            (2, creation(cluster, deployment("api", 4, "shop", requests={"cpu": "1"}, limits={"memory": "2Gi"}))),
            (4, creation(cluster, deployment("too-large", 1, "shop", limits={"cpu": "6"}))),
            (6, creation(cluster, deployment("no-requests", 1, "research"))),
            (15, partial(shop, "scale", "deployment/web", f"--replicas={rng.randint(17, 19)}")),
            (rng.randint(26, 32), lambda: shop("scale", "deployment/api", "--replicas=3")),
            (62, lambda: shop("set", "image", "deployment/api", "main=app:2")),  # no quota is left for the surge
            (
                rng.randint(68, 74),
                lambda: shop("patch", "resourcequota/compute", '--patch={"spec":{"hard":{"requests.cpu":"14"}}}'),
            ),
            (
                rng.randint(104, 112),
                lambda: shop("patch", "resourcequota/compute", '--patch={"spec":{"hard":{"limits.memory":"28Gi"}}}'),
            ),
            (170, lambda: None),
        ]
    )
    wait_until_done(cluster, sum(job["spec"]["completions"] for _, job in work), 200)
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,deployments,replicasets,jobs,resourcequotas,limitranges", "-A", "-o", "yaml"
    )
