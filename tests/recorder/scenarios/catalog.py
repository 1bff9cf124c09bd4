"""Every scenario by its name, with what it needs beyond Kubernetes itself."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from recorder.control_plane.cluster import Cluster
from recorder.scenarios import (
    autoscaling,
    busy,
    cluster_autoscaler,
    corners,
    coscheduling,
    devices,
    fragments,
    karpenter,
    koordinator,
    kueue,
    lifecycle,
    patches,
    placement,
    preemption,
    prometheus,
    quotas,
    rebalance,
    services,
    speed,
    stale_cache,
    volcano,
)


class Scenario(NamedTuple):
    play: Callable[[Cluster, Random], None]
    addons: tuple[str, ...] = ()  # further programs on PATH
    definitions: str = ""  # the environment variable that names the folder of their CustomResourceDefinitions
    nodes_boot: bool = False  # the API server taints each new node as not ready
    has_pods: bool = True  # and so has facts


VOLCANO = ("vc-controller-manager", "vc-scheduler")

SCENARIOS = {
    "autoscaling": Scenario(autoscaling.autoscaling),
    "busy": Scenario(busy.busy),
    "cluster-autoscaler": Scenario(cluster_autoscaler.cluster_autoscaler, ("cluster-autoscaler",), nodes_boot=True),
    "corners": Scenario(corners.corners),
    "coscheduling": Scenario(coscheduling.coscheduling, ("scheduler-plugins",), "COSCHEDULING_CRDS"),
    "devices": Scenario(devices.devices),
    "fragments-packed": Scenario(fragments.fragments_packed),
    "fragments-spread": Scenario(fragments.fragments_spread),
    "karpenter": Scenario(karpenter.karpenter, ("karpenter",), "KARPENTER_CRDS", nodes_boot=True),
    "koordinator-best-effort": Scenario(koordinator.best_effort, ("koord-descheduler",), "KOORDINATOR_CRDS"),
    "koordinator-drain": Scenario(koordinator.drain_node, ("koord-descheduler",), "KOORDINATOR_CRDS"),
    "kueue": Scenario(kueue.kueue, ("kueue",), "KUEUE_CRDS"),
    "kueue-topology": Scenario(kueue.kueue_topology, ("kueue",), "KUEUE_CRDS"),
    "lifecycle": Scenario(lifecycle.lifecycle),
    "patches": Scenario(patches.patches, has_pods=False),
    "perf": Scenario(speed.perf),
    "placement": Scenario(placement.placement),
    "preemption": Scenario(preemption.preemption),
    "preemption-constraints": Scenario(preemption.preemption_constraints),
    "profiles": Scenario(placement.profiles),
    "prometheus": Scenario(prometheus.prometheus, ("kube-state-metrics", "prometheus", "promtool")),
    "quotas": Scenario(quotas.quotas),
    "rebalance": Scenario(rebalance.rebalance, ("descheduler",)),
    "sampling": Scenario(placement.sampling),
    "services": Scenario(services.services),
    "stale-cache": Scenario(stale_cache.stale_cache),
    "top-speed": Scenario(speed.top_speed),
    "volcano-gang": Scenario(volcano.volcano_gang, VOLCANO, "VOLCANO_CRDS"),
    "volcano-gang-eviction": Scenario(volcano.volcano_gang_eviction, VOLCANO, "VOLCANO_CRDS"),
    "volcano-perf": Scenario(volcano.volcano_perf, VOLCANO, "VOLCANO_CRDS"),
    "volcano-preempt": Scenario(volcano.volcano_preempt, VOLCANO, "VOLCANO_CRDS"),
    "volcano-reclaim": Scenario(volcano.volcano_reclaim, VOLCANO, "VOLCANO_CRDS"),
    "volcano-topology": Scenario(volcano.volcano_topology, VOLCANO, "VOLCANO_CRDS"),
}
