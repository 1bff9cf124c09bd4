"""Builders for the objects that the scenarios create."""

from recorder.objects import DURATION, GPU, HOSTNAME, ZONE, Json


def node(name: str, cpu: str, memory: str, labels: dict[str, str], pods: int = 110, gpus: int = 0) -> Json:
    room = {"cpu": cpu, "memory": memory, "pods": str(pods), "ephemeral-storage": "100Gi"}
    room |= {GPU: str(gpus)} if gpus else {}
    status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
    metadata = {"name": name, "labels": {HOSTNAME: name, **labels}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {}, "status": status}


def container(name: str, image: str, **resources: dict[str, str]) -> Json:
    return {"name": name, "image": image, "resources": resources}


def template(app: str, cpu: str, memory: str, seconds: float = 0, gpus: int = 0, **spec: object) -> Json:
    sizes = {"requests": {"cpu": cpu, "memory": memory}} | ({"limits": {GPU: str(gpus)}} if gpus else {})
    metadata = {"labels": {"app": app}, "annotations": {DURATION: f"{seconds:g}s"} if seconds else {}}
    return {"metadata": metadata, "spec": {"containers": [container("main", "app:1", **sizes)], **spec}}


def pod(name: str, pod_template: Json, namespace: str = "default") -> Json:
    metadata = {**pod_template["metadata"], "name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_template["spec"]}


def workload(kind: str, name: str, replicas: int, pod_template: Json, namespace: str = "default") -> Json:
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": pod_template["metadata"]["labels"]},
        "template": pod_template,
    }
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def job(name: str, pods: int, pod_template: Json) -> Json:
    pod_template["spec"]["restartPolicy"] = "Never"
    spec = {"parallelism": pods, "completions": pods, "backoffLimit": 1000, "template": pod_template}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def volcano_job(name: str, pods: int, pod_template: Json, queue: str, priority: str = "") -> Json:
    pod_template["spec"]["restartPolicy"] = "Never"
    spec = {
        "schedulerName": "volcano",
        "minAvailable": pods,
        "queue": queue,
        "maxRetry": 3,
        **({"priorityClassName": priority} if priority else {}),
        "tasks": [{"name": "task", "replicas": pods, "minAvailable": pods, "template": pod_template}],
    }
    return {"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def priority_class(name: str, value: int, **more: str) -> Json:
    return {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": {"name": name},
        "value": value,
        **more,
    }


def budget(app: str, **limit: object) -> Json:
    spec: Json = {"selector": {"matchLabels": {"app": app}}, **limit}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": app}, "spec": spec}


def zonal_disk(claim: str, zone: str) -> list[Json]:
    """A volume that only one zone can reach, and the claim that holds it."""
    size, modes = {"storage": "10Gi"}, ["ReadWriteOnce"]
    reach = {
        "required": {"nodeSelectorTerms": [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]}
    }
    return [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": f"disk-{zone}"},
            "spec": {
                "capacity": size,
                "accessModes": modes,
                "nodeAffinity": reach,
                "csi": {"driver": "disk.example", "volumeHandle": zone},
            },
        },
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": claim},
            "spec": {
                "accessModes": modes,
                "resources": {"requests": size},
                "volumeName": f"disk-{zone}",
                "storageClassName": "",
            },
        },
    ]
