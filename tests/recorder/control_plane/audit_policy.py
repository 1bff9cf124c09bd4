"""The audit policy of a recording."""

from recorder.objects import Json

RECORDED = {
    "": [
        "pods",
        "pods/*",
        "nodes",
        "nodes/*",
        "namespaces",
        "services",
        "persistentvolumes",
        "persistentvolumeclaims",
        "resourcequotas",
        "resourcequotas/status",
        "limitranges",
    ],
    "apps": ["deployments", "deployments/scale", "deployments/status", "replicasets", "statefulsets", "daemonsets"],
    "autoscaling": ["horizontalpodautoscalers", "horizontalpodautoscalers/status"],
    "batch": ["jobs", "jobs/status"],
    "policy": ["poddisruptionbudgets", "poddisruptionbudgets/status"],
    "resource.k8s.io": [
        "deviceclasses",
        "resourceslices",
        "resourceclaimtemplates",
        "resourceclaims",
        "resourceclaims/status",
    ],
    "scheduling.k8s.io": ["priorityclasses"],
    "batch.volcano.sh": ["jobs", "jobs/status"],
    "scheduling.volcano.sh": ["podgroups", "queues", "queues/status"],
    "topology.volcano.sh": ["hypernodes"],
    "scheduling.koordinator.sh": ["podmigrationjobs", "podmigrationjobs/status"],
    "karpenter.sh": ["nodepools", "nodeclaims", "nodeclaims/status"],
    "karpenter.kwok.sh": ["kwoknodeclasses"],
    "kueue.x-k8s.io": [
        "clusterqueues",
        "cohorts",
        "localqueues",
        "resourceflavors",
        "topologies",
        "workloadpriorityclasses",
        "workloads",
        "workloads/status",
    ],
    "scheduling.x-k8s.io": ["podgroups", "podgroups/status"],
}


def audit_policy(level: str) -> Json:
    writes = {
        "level": level,
        "verbs": ["create", "patch", "update", "delete", "deletecollection"],
        "resources": [{"group": g, "resources": r} for g, r in RECORDED.items()],
    }
    return {
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitManagedFields": True,
        "omitStages": ["RequestReceived", "ResponseStarted"],
        "rules": [writes, {"level": "Metadata"}],
    }
