"""Kubernetes objects as JSON, and the names that they share."""

import datetime
from typing import Any

Json = dict[str, Any]

ZONE = "topology.kubernetes.io/zone"
HOSTNAME = "kubernetes.io/hostname"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
CAPACITY_TYPE = "karpenter.sh/capacity-type"
GPU = "nvidia.com/gpu"
NOT_READY = "node.kubernetes.io/not-ready"
KUEUE_GROUP = "kueue.x-k8s.io"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
# How long a pod runs once started; KWOK's annotation, in seconds. Without it a pod runs for ever.
DURATION = "pod-complete.stage.kwok.x-k8s.io/delay"


def full_name(obj: Json) -> str:
    return f"{obj['metadata'].get('namespace', 'default')}/{obj['metadata']['name']}"


def timestamp() -> str:
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def precise_timestamp() -> str:
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def has_condition(obj: Json, condition: str, state: str = "True") -> bool:
    return any((c["type"], c["status"]) == (condition, state) for c in obj.get("status", {}).get("conditions", []))


def condition(obj: Json, kind: str) -> Json:
    """The condition if it is true, or else nothing."""
    return next(
        (c for c in obj.get("status", {}).get("conditions", []) if (c["type"], c["status"]) == (kind, "True")), {}
    )
