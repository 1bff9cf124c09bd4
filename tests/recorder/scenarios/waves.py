"""The load under both node autoscalers: services that grow and shrink in phases."""

import time
from functools import partial

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import Json
from recorder.scenarios.steps import Timeline, creation


def resize(cluster: Cluster, app: str, replicas: int) -> None:
    cluster.api.call(
        "PATCH", f"/apis/apps/v1/namespaces/default/deployments/{app}/scale", {"spec": {"replicas": replicas}}
    )


def waves(cluster: Cluster, services: dict[str, tuple[Json, list[int]]], phases: dict[str, int]) -> Timeline:
    """A DaemonSet, a budget for `web`, and Deployments that take their next size a second after each phase's end."""
    template = make.template(
        "agent", "200m", "256Mi", priorityClassName="system-node-critical", tolerations=[{"operator": "Exists"}]
    )
    agent = make.workload("DaemonSet", "agent", 0, template, "kube-system")
    del agent["spec"]["replicas"]
    timeline: Timeline = [
        (0.0, creation(cluster, agent)),
        (0.0, creation(cluster, make.budget("web", maxUnavailable=1))),
    ]
    for app, (template, sizes) in services.items():
        timeline.append((1, creation(cluster, make.workload("Deployment", app, sizes[0], template))))
        timeline += [
            (end + 1, partial(resize, cluster, app, size))
            for end, size in zip(phases.values(), sizes[1:], strict=False)
        ]
    return [*timeline, (max(phases.values()), lambda: time.sleep(1))]
