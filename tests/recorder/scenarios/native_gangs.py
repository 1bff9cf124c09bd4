"""GPU gangs as PodGroups of scheduling.k8s.io, which kube-scheduler itself places as a whole."""

from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import Json
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done

GATES = ("GenericWorkload", "TopologyAwareWorkloadScheduling")
RACK = "example.com/rack"
SIZES = [(2, 1), (4, 1), (2, 2), (3, 2), (4, 2), (8, 1), (2, 4), (3, 4), (6, 2), (2, 8)]  # pods, and GPUs of each


def gang(name: str, rng: Random, terms: Json) -> list[Json]:
    """A PodGroup whose spec includes `terms`, and its Job."""
    size, gpus = rng.choice(SIZES)
    template = make.template(
        name, str(4 * gpus), f"{16 * gpus}Gi", rng.randint(10, 26), gpus, schedulingGroup={"podGroupName": name}
    )
    if "priorityClassName" in terms:
        template["spec"]["priorityClassName"] = terms["priorityClassName"]
    group = {
        "apiVersion": "scheduling.k8s.io/v1beta1",
        "kind": "PodGroup",
        "metadata": {"name": name},
        "spec": {"schedulingPolicy": {"gang": {"minCount": size}}, **terms},
    }
    return [group, make.job(name, size, template)]


def play_gangs(cluster: Cluster, gangs: list[list[Json]], interval_s: float) -> None:
    add_nodes(cluster, [make.node(f"gpu-{i}", "64", "256Gi", {RACK: f"r{i // 2}"}, gpus=8) for i in range(6)])
    cluster.start_controllers("--kube-api-qps=200", "--kube-api-burst=400")
    cluster.start_scheduler({}, scores=False)
    timeline: Timeline = [
        (interval_s * index, creation(cluster, obj)) for index, objects in enumerate(gangs) for obj in objects
    ]
    play(timeline)
    wait_until_done(cluster, sum(job["spec"]["completions"] for _, job in gangs), 600)


def native_gang(cluster: Cluster, rng: Random) -> None:
    """With the same seed, this is the workload of the scenario `coscheduling`."""
    play_gangs(cluster, [gang(f"train-{index:02}", rng, {}) for index in range(50)], 2.5)


def native_gang_preemption(cluster: Cluster, rng: Random) -> None:
    """Gangs of two priorities. Each is preempted as a whole, and half of them must stay within a rack."""
    cluster.api.create(make.priority_class("low", 10))
    cluster.api.create(make.priority_class("high", 100))
    gangs = []
    for index in range(40):
        terms: Json = {"priorityClassName": rng.choice(["low", "low", "high"]), "disruptionMode": {"all": {}}}
        if rng.random() < 0.5:
            terms["schedulingConstraints"] = {"topology": [{"key": RACK}]}
        gangs.append(gang(f"train-{index:02}", rng, terms))
    play_gangs(cluster, gangs, 2.5)
