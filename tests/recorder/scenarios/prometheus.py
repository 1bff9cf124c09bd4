"""`busy`, watched by kube-state-metrics and Prometheus: what a user without an audit log could export."""

import http.client
import io
import json
import subprocess
import tarfile
import time
import urllib.parse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random

from recorder.control_plane.cluster import Cluster, free_ports
from recorder.control_plane.reporting_kubelets import ReportingKubelets
from recorder.scenarios.busy import busy
from recorder.waiting import wait_for

SCRAPE_S = 15
MIDWAY_S = 97  # after the first pod; between the workload's own uses of kubectl
# Left out of the two histories for their size; the raw scrape has them.
BULK = (
    "kube_pod_(status_(reason|qos_class|scheduled|ready|initialized_time|container_ready_time)"
    "|container_(info|status_.+|state_started)|service_account|restart_policy|ips|tolerations)"
)
SERIES = f'{{__name__=~"kube_.+|up", __name__!~"{BULK}"}}'


def fetch(port: int, path: str, **query: object) -> str:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", f"{path}?{urllib.parse.urlencode(query)}")
    return connection.getresponse().read().decode()


def snapshots(cluster: Cluster, exporter: int) -> None:
    """What could be saved by hand in the middle of the run, and when each was begun."""
    wait_for("the first pod", lambda: cluster.kubelets.pods)
    time.sleep(MIDWAY_S)
    takers: dict[str, Callable[[], str]] = {
        "midway-metrics.txt": lambda: fetch(exporter, "/metrics"),
        "midway.yaml": lambda: cluster.kubectl("get", "nodes,pods", "-A", "-o", "yaml"),
        "midway-events.json": lambda: cluster.kubectl("get", "events", "-A", "-o", "json"),
        "midway-describe-nodes.txt": lambda: cluster.kubectl("describe", "nodes"),
    }
    begun = {}
    for name, take in takers.items():
        begun[f"{name}.gz"] = round(time.time(), 3)
        cluster.pack(name, take())
    cluster.files["midway-times.json"] = json.dumps(begun, indent=1) + "\n"


def prometheus(cluster: Cluster, rng: Random) -> None:
    cluster.kubelets.stopped = True
    cluster.kubelets = ReportingKubelets(cluster.port)
    (exporter, telemetry, server), data = free_ports(3), cluster.home / "data"
    cluster.spawn(
        "kube-state-metrics",
        f"--kubeconfig={cluster.use_service_account('kube-state-metrics')}",
        "--metric-labels-allowlist=nodes=[*]",
        "--host=127.0.0.1",
        f"--port={exporter}",
        "--telemetry-host=127.0.0.1",
        f"--telemetry-port={telemetry}",
    )
    config = {
        "global": {"scrape_interval": f"{SCRAPE_S}s"},
        "scrape_configs": [
            {"job_name": "kube-state-metrics", "static_configs": [{"targets": [f"127.0.0.1:{exporter}"]}]}
        ],
    }
    cluster.spawn(
        "prometheus",
        f"--config.file={cluster.keep('prometheus.yml', config)}",
        f"--storage.tsdb.path={data}",
        f"--web.listen-address=127.0.0.1:{server}",
    )
    scraper = cluster.children[-1]
    wait_for("Prometheus", lambda: cluster.logged("prometheus", "Server is ready"))
    time.sleep(SCRAPE_S)
    start = int(time.time())
    with ThreadPoolExecutor() as threads:
        taking = threads.submit(snapshots, cluster, exporter)
        busy(cluster, rng)
        taking.result()
    cluster.pack("final.yaml", cluster.files.pop("final.yaml"))
    time.sleep(SCRAPE_S + 2)
    span = {"start": start, "end": int(time.time()), "step": SCRAPE_S}
    cluster.pack("query-range.json", fetch(server, "/api/v1/query_range", query=SERIES, **span))
    scraper.terminate()
    scraper.wait()
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as folder:
        folder.add(data, "data")
    cluster.packed["prometheus-data.tar.gz"] = archive.getvalue()
    dump = subprocess.run(
        ["promtool", "tsdb", "dump", f"--match={SERIES}", data], check=True, capture_output=True, text=True
    )
    cluster.pack("tsdb-dump.txt", dump.stdout)
