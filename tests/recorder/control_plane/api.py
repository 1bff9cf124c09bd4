"""A small client for the API server on loopback."""

import http.client
import json
import ssl
import time
from collections.abc import Iterator

from recorder.objects import Json

MERGE_PATCH = "application/merge-patch+json"
IDLE_S = 60  # the API server hangs up on a connection that is idle for 90 s
PLURALS = {
    "PriorityClass": "priorityclasses",
    "DeviceClass": "deviceclasses",
    "KWOKNodeClass": "kwoknodeclasses",
    "Topology": "topologies",
    "WorkloadPriorityClass": "workloadpriorityclasses",
}
CLUSTER_SCOPED = {
    "Node",
    "Namespace",
    "PersistentVolume",
    "PriorityClass",
    "Queue",
    "HyperNode",
    "CustomResourceDefinition",
    "DeviceClass",
    "ResourceSlice",
    "APIService",
    "KWOKNodeClass",
    "NodePool",
    "ClusterQueue",
    "Cohort",
    "ResourceFlavor",
    "Topology",
    "WorkloadPriorityClass",
}


def collection_path(obj: Json) -> str:
    version, kind = obj["apiVersion"], obj["kind"]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    if kind not in CLUSTER_SCOPED:
        root += "/namespaces/" + obj["metadata"].get("namespace", "default")
    return f"{root}/{PLURALS.get(kind, kind.lower() + 's')}"


def object_path(obj: Json) -> str:
    return f"{collection_path(obj)}/{obj['metadata']['name']}"


class Api:
    """One keep-alive connection to the API server; not for two threads at once."""

    def __init__(self, port: int, user: str) -> None:
        trust_loopback = ssl._create_unverified_context()
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=trust_loopback)
        self.headers = {"Authorization": f"Bearer {user}", "User-Agent": f"{user}/recorder"}
        self.used = time.monotonic()

    def call(
        self, verb: str, path: str, body: object = None, allow: tuple[int, ...] = (), patch_type: str = MERGE_PATCH
    ) -> Json:
        kind = patch_type if verb == "PATCH" else "application/json"
        payload = json.dumps(body).encode() if body is not None else None
        if time.monotonic() - self.used > IDLE_S:
            self.connection.close()  # the next request opens it again
        self.used = time.monotonic()
        self.connection.request(verb, path, payload, {**self.headers, "Content-Type": kind})
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= 300 and response.status not in allow:
            raise RuntimeError(f"{verb} {path}: {response.status} {text[:400]!r}")
        return dict(json.loads(text))

    def create(self, obj: Json) -> Json:
        return self.call("POST", collection_path(obj), obj)

    def delete_now(self, obj: Json) -> None:
        self.call("DELETE", object_path(obj), {"gracePeriodSeconds": 0}, allow=(404,))

    def watch(self, path: str) -> Iterator[Json]:
        self.connection.request("GET", path + "?watch=1&resourceVersion=0", headers=self.headers)
        return map(json.loads, self.connection.getresponse())
