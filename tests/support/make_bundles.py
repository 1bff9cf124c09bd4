"""Write one small cluster into the current folder, as a snapshot and as each diagnostic tool would save it."""

import json
from pathlib import Path
from typing import Any

Object = dict[str, Any]

CREATED = "2026-01-05T09:00:00Z"
NAMESPACES = ["default", "kube-node-lease", "kube-public", "kube-system", "shop"]
DUMPED_KINDS = {
    "events": "Event",
    "replication-controllers": "ReplicationController",
    "services": "Service",
    "daemonsets": "DaemonSet",
    "deployments": "Deployment",
    "replicasets": "ReplicaSet",
    "pods": "Pod",
}
# A container may print anything.
LOG = '{"kind": "Pod", "metadata": {"name": "ghost"}, "spec": {"containers": [{}]}}\n---\nkind: Pod\n  oops: [\n'


def make(kind: str, namespace: str, name: str, **rest: Any) -> Object:
    metadata = {"name": name, "uid": f"uid-{name}", "resourceVersion": "7", "creationTimestamp": CREATED}
    return {"kind": kind, "metadata": metadata | ({"namespace": namespace} if namespace else {}), **rest}


def pod(namespace: str, name: str, node: str, cpu: str) -> Object:
    container = {"name": "c", "env": [{"name": "TOKEN", "value": "LEAK"}], "resources": {"requests": {"cpu": cpu}}}
    return make("Pod", namespace, name, spec={"nodeName": node, "containers": [container]}, status={"phase": "Running"})


NODES = [make("Node", "", name, status={"allocatable": {"cpu": "4", "pods": "110"}}) for name in ("a", "b")]
PODS = [pod("kube-system", "dns", "a", "1"), pod("default", "tool", "b", "500m"), pod("shop", "web", "b", "3")]
SECRET = make("Secret", "shop", "token", data={"token": "LEAK"})
PODS[0]["metadata"]["ownerReferences"] = [
    {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "dns", "controller": True}
]
EVENT = make(
    "Event",
    "shop",
    "web.1",
    involvedObject={"kind": "Pod", "namespace": "shop", "name": "web"},
    reason="Scheduled",
    message="Successfully assigned shop/web to b",
)


def objects(kind: str, namespace: str) -> list[Object]:
    return [each for each in [*PODS, EVENT] if each["kind"] == kind and each["metadata"]["namespace"] == namespace]


def without_kind(each: Object) -> Object:
    return {key: value for key, value in each.items() if key != "kind"}


def listed(kind: str, items: list[Object], *, with_kind: bool = True) -> Object:
    plain = {"metadata": {"resourceVersion": "9"}, "items": [without_kind(item) for item in items]}
    return {"kind": kind + "List", **plain} if with_kind else plain


def as_json(value: object) -> str:
    return json.dumps(value, indent=4) + "\n"


def as_yaml(value: Object) -> str:
    return "---\n" + "".join(f"{key}: {json.dumps(value[key])}\n" for key in sorted(value))


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def must_gather(top: str, namespaces: list[str]) -> None:
    top += "/quay-io-image"
    write(f"{top}/timestamp", "2026-01-05 09:00:00 +0000 UTC\n")
    write(f"{top}/etcd_info/member.db", "\0\1\2\3" * 100)
    write(f"{top}/namespaces/shop/core/secrets.yaml", as_yaml(listed("Secret", [SECRET])))
    for node in NODES:
        write(f"{top}/cluster-scoped-resources/core/nodes/{node['metadata']['name']}.yaml", as_yaml(node))
    for namespace in namespaces:
        folder = f"{top}/namespaces/{namespace}"
        write(f"{folder}/core/pods.yaml", as_yaml(listed("Pod", objects("Pod", namespace))))
        write(f"{folder}/core/events.yaml", as_yaml(listed("Event", objects("Event", namespace))))
        for each in objects("Pod", namespace):
            name = each["metadata"]["name"]
            write(f"{folder}/pods/{name}/{name}.yaml", as_yaml(each))
            write(f"{folder}/pods/{name}/c/c/logs/current.log", LOG)


def troubleshoot(top: str) -> None:
    write(f"{top}/version.yaml", "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n")
    write(f"{top}/analysis.json", as_json([{"name": "check", "involvedObject": {"kind": "Pod", "apiVersion": "v1"}}]))
    write(f"{top}/app/web.log", LOG)
    top += "/cluster-resources"
    write(f"{top}/nodes.json", as_json([without_kind(node) for node in NODES]))
    write(f"{top}/namespaces.json", as_json(listed("Namespace", [make("Namespace", "", name) for name in NAMESPACES])))
    write(f"{top}/ingress-errors.json", as_json(["the server could not find the requested resource"]))
    write(
        f"{top}/custom-resources/engines.example.com/shop.yaml",
        "- apiVersion: example.com/v1\n  kind: Engine\n  metadata: {name: e}\n  status:\n    ip: ***HIDDEN***\n"
        "    tcp://***HIDDEN***:1: up\n    tcp://***HIDDEN***:1: down\n",
    )
    for index, namespace in enumerate(NAMESPACES):
        write(f"{top}/pods/{namespace}.json", as_json(listed("Pod", objects("Pod", namespace), with_kind=index < 4)))
        write(f"{top}/events/{namespace}.json", as_json(listed("Event", objects("Event", namespace), with_kind=False)))


def insights(top: str) -> None:
    write(f"{top}/config/id", "0123\n")
    write(f"{top}/insights-operator/gathers.json", as_json({"status_reports": []}))
    write(f"{top}/config/clusteroperator/dns.json", as_json(without_kind(make("", "", "dns", spec={}))))
    write(f"{top}/config/pod/kube-system/dns.json", as_json(without_kind(PODS[0])))
    for node in NODES:
        write(f"{top}/config/node/{node['metadata']['name']}", json.dumps(without_kind(node)))


def dump(top: str, namespaces: list[str], *, with_kind: bool = True) -> None:
    """As a folder, and as standard output in TOP.json and TOP.yaml."""
    files: list[tuple[str, Object | str]] = [("nodes.json", listed("Node", NODES, with_kind=with_kind))]
    for namespace in namespaces:
        for name, kind in DUMPED_KINDS.items():
            files.append((f"{namespace}/{name}.json", listed(kind, objects(kind, namespace), with_kind=with_kind)))
        for each in objects("Pod", namespace):
            name = each["metadata"]["name"]
            mark = f"logs for container c of pod {namespace}/{name} ====\n"
            files.append((f"{namespace}/{name}/logs.txt", f"==== START {mark}{LOG}==== END {mark}"))
    for name, content in files:
        write(f"{top}/{name}", content if isinstance(content, str) else as_json(content))
    for extension, printer in (("json", as_json), ("yaml", as_yaml)):
        output = "".join(content if isinstance(content, str) else printer(content) for _, content in files)
        write(f"{top}.{extension}", output + "Cluster info dumped to standard output\n")


write("snapshot.json", as_json({"kind": "List", "items": NODES + PODS}))
must_gather("gather", NAMESPACES)
must_gather("gather-some", ["default", "kube-system"])
troubleshoot("support")
insights("insights")
dump("dump", NAMESPACES)
dump("dump-old", NAMESPACES, with_kind=False)
dump("dump-some", ["kube-system", "default"])
dump("dump-some-old", ["kube-system", "default"], with_kind=False)
