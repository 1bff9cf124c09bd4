"""A stand-in for the metrics API on loopback: an app's ready pods share its load equally."""

import http.server
import json
import ssl
import subprocess
import threading
import urllib.parse

from recorder.control_plane.cluster import Cluster
from recorder.objects import Json, has_condition, timestamp

GROUP, VERSION = "metrics.k8s.io", "v1beta1"
ROOT = f"/apis/{GROUP}/{VERSION}"
RESOURCES = [{"name": "pods", "singularName": "", "namespaced": True, "kind": "PodMetrics", "verbs": ["list"]}]


def samples(pods: list[Json], cores: float) -> list[Json]:
    running = [
        pod for pod in pods if pod["status"]["phase"] == "Running" and not pod["metadata"].get("deletionTimestamp")
    ]
    each = round(1000 * cores) // max(1, sum(has_condition(pod, "Ready") for pod in running))
    return [
        {
            "metadata": {field: pod["metadata"][field] for field in ("name", "namespace", "labels")},
            "timestamp": timestamp(),
            "window": "1s",
            "containers": [
                {"name": "main", "usage": {"cpu": f"{each if has_condition(pod, 'Ready') else 0}m", "memory": "100Mi"}}
            ],
        }
        for pod in running
    ]


def serve_metrics(cluster: Cluster, load: dict[str, float]) -> None:
    """`load` is each app's cores in all, and may change at any time."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urllib.parse.urlsplit(self.path)
            if url.path == ROOT:
                self.answer(
                    {
                        "kind": "APIResourceList",
                        "apiVersion": "v1",
                        "groupVersion": f"{GROUP}/{VERSION}",
                        "resources": RESOURCES,
                    }
                )
            elif url.path.endswith("/pods") and url.query.startswith("labelSelector=app%3D"):
                app = url.query.removeprefix("labelSelector=app%3D")
                pods = [pod for pod in cluster.kubelets.pods.copy().values() if pod["metadata"]["labels"]["app"] == app]
                self.answer(
                    {"kind": "PodMetricsList", "apiVersion": f"{GROUP}/{VERSION}", "items": samples(pods, load[app])}
                )
            else:
                self.send_error(404)

        def answer(self, body: Json) -> None:
            text = json.dumps(body).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        def log_message(self, format: str, *args: object) -> None:
            pass

    certificate, secret = cluster.home / "metrics.crt", cluster.home / "metrics.key"
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=metrics",
            "-keyout",
            secret,
            "-out",
            certificate,
        ],
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, secret)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    where = {"name": "metrics", "namespace": "kube-system"}
    cluster.api.create(
        {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": where,
            "spec": {"type": "ExternalName", "externalName": "127.0.0.1"},
        }
    )
    cluster.api.create(
        {
            "apiVersion": "apiregistration.k8s.io/v1",
            "kind": "APIService",
            "metadata": {"name": f"{VERSION}.{GROUP}"},
            "spec": {
                "group": GROUP,
                "version": VERSION,
                "groupPriorityMinimum": 100,
                "versionPriority": 100,
                "service": {**where, "port": server.server_port},
                "insecureSkipTLSVerify": True,
            },
        }
    )
    cluster.kubectl("wait", f"apiservice/{VERSION}.{GROUP}", "--for=condition=Available", "--timeout=60s")
