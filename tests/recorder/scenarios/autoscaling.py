"""The real pod autoscaler, with its default flags, follows a known load."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.control_plane.metrics_api import serve_metrics
from recorder.control_plane.slow_kubelets import PodTimes, start_slow_kubelets
from recorder.objects import Json, precise_timestamp
from recorder.scenarios.steps import add_nodes, creation, play

LENGTH_S, STEP_S = 420, 15
# The autoscalers look every 15 s from their creation. This keeps them from looking just as the load changes.
OFFSET_S = 2


def rules(window: int, *policies: tuple[str, int, int], select: str = "Max") -> Json:
    listed = [{"type": kind, "value": value, "periodSeconds": period} for kind, value, period in policies]
    return {"stabilizationWindowSeconds": window, "selectPolicy": select, **({"policies": listed} if listed else {})}


def autoscaler(
    app: str, least: int, most: int, target: int | str, up: Json | None = None, down: Json | None = None
) -> Json:
    """The target is a percentage of the request, or an amount for each pod."""
    aim = (
        {"type": "Utilization", "averageUtilization": target}
        if isinstance(target, int)
        else {"type": "AverageValue", "averageValue": target}
    )
    spec: Json = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": app},
        "minReplicas": least,
        "maxReplicas": most,
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": aim}}],
    }
    spec |= {"behavior": {"scaleUp": up, "scaleDown": down}} if up or down else {}
    return {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": app}, "spec": spec}


def curves(rng: Random) -> dict[str, Callable[[float], float]]:
    """Each app's cores in all, by the second."""

    def burst(low: float, high: float, start: int, length: int, every: int = 195) -> Callable[[float], float]:
        begin, peak = start + rng.choice([0, STEP_S]), high * rng.uniform(0.7, 1.15)
        return lambda at: peak if at >= begin and (at - begin) % every < length else low

    def wave(mean: float, swing: float) -> Callable[[float], float]:
        period = rng.uniform(90, 180)
        return lambda at: mean - swing * math.cos(2 * math.pi * at / period)

    def noise(mean: float, share: float) -> Callable[[float], float]:
        return lambda _: mean * rng.uniform(1 - share, 1 + share)

    return {
        "plain": burst(0.6, 5.5, 15, 75, every=LENGTH_S),
        "eager": wave(2.8, 2.2),
        "steady": noise(3, 0.16),
        "damped": noise(2.5, 0.7),
        "stepped": burst(0.5, 5, 15, 60),
        "cautious": burst(0.8, 4.5, 15, 60),
        "capped": wave(3, 2.8),
        "ratchet": wave(1.8, 1.4),
        "slow": burst(0.7, 4, 30, 75),
        "crowded": burst(0.7, 5, 30, 75),
    }


def autoscaling(cluster: Cluster, rng: Random) -> None:
    add_nodes(
        cluster,
        [
            *[make.node(f"node-{i}", "16", "64Gi", {"node-pool": "large"}) for i in range(5)],
            make.node("node-small", "4", "16Gi", {"node-pool": "small"}),
        ],
    )
    pick = rng.randint
    autoscalers = [
        # Without `behavior` the older rules hold, and five minutes pass before it goes down.
        autoscaler("plain", pick(1, 3), 30, pick(50, 80)),
        autoscaler("eager", 1, 30, pick(60, 80), down=rules(0)),
        autoscaler("steady", 1, 30, pick(65, 85), down=rules(0)),  # often within the tolerance
        autoscaler("damped", 1, 30, f"{pick(300, 450)}m", rules(20), rules(rng.choice([20, 40, 50]))),
        autoscaler(
            "stepped", 1, 30, pick(50, 70), rules(0, ("Pods", pick(2, 5), 10)), rules(0, ("Pods", pick(2, 5), 25))
        ),
        autoscaler(
            "cautious",
            2,
            30,
            pick(45, 60),
            rules(0, ("Percent", pick(50, 120), 10), ("Pods", pick(4, 7), 25), select="Min"),
            rules(20, ("Percent", pick(20, 45), 10), ("Pods", 2, 10)),
        ),
        autoscaler("capped", pick(3, 5), pick(7, 11), 80, down=rules(20)),
        autoscaler("ratchet", 1, 30, pick(50, 90), down=rules(0, select="Disabled")),
        autoscaler("slow", 2, 30, pick(55, 80), down=rules(20)),  # its pods are long unready
        autoscaler("crowded", 2, 30, pick(50, 70), down=rules(20)),  # its pool holds eight
    ]
    start_slow_kubelets(cluster, {"slow": PodTimes(ready_s=rng.choice([20, 22, 24]))})
    load: dict[str, float] = {}
    load_curves, rows = curves(rng), ["time,namespace,workload,cpu_cores\n"]
    serve_metrics(cluster, load)
    cluster.start_controllers(
        "--controllers=horizontal-pod-autoscaler-controller", "--kube-api-qps=200", "--kube-api-burst=400"
    )
    cluster.start_scheduler({}, scores=False)

    def set_load(at: float) -> None:
        now = precise_timestamp()
        load.update({app: round(curve(at), 3) for app, curve in load_curves.items()})
        rows.extend(f"{now},default,{app},{cores}\n" for app, cores in load.items())

    def deployment(app: str) -> Json:
        template = make.template(
            app, "500m", "512Mi", nodeSelector={"node-pool": "small" if app == "crowded" else "large"}
        )
        return make.workload("Deployment", app, {"steady": 8, "damped": 6, "capped": 4}.get(app, 2), template)

    play(
        [
            *[(at, partial(set_load, at)) for at in range(0, LENGTH_S, STEP_S)],
            (LENGTH_S, lambda: None),
            *[(0, creation(cluster, deployment(app))) for app in load_curves],
            *[(OFFSET_S + index / 10, creation(cluster, obj)) for index, obj in enumerate(autoscalers)],
        ]
    )
    cluster.files["usage.csv"] = "".join(rows)
    cluster.files["final.yaml"] = cluster.kubectl("get", "nodes,deployments,hpa", "-o", "yaml")
