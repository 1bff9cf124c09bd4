#!/usr/bin/env python3
"""A scheduler extender: a policy in two functions, for podsim or a real kube-scheduler.

    python3 extender.py &
    podsim compare TRACE -p default -p scheduler.yaml

Edit `refusal` and `score`. Pods and nodes are what `kubectl get -o json` shows.
"""

import argparse
import contextlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

CAPACITY_TYPE = "karpenter.sh/capacity-type"
ZONE = "topology.kubernetes.io/zone"


def refusal(pod: Json, node: Json) -> str | None:
    """Return why the pod may not use the node, or None. Here, priority pods avoid spot nodes."""
    if pod["spec"].get("priority", 0) > 0 and label(node, CAPACITY_TYPE) == "spot":
        return "node(s) were spot instances"
    return None


def score(pod: Json, node: Json, nodes: list[Json]) -> int:
    """Score one of the feasible nodes from 0 to 10. Here, zones fill up in alphabetical order."""
    return 10 if label(node, ZONE) == min(label(other, ZONE) for other in nodes) else 0


def label(thing: Json, key: str) -> str:
    return str(thing["metadata"].get("labels", {}).get(key, ""))


def name(thing: Json) -> str:
    return str(thing["metadata"]["name"])


def filter_nodes(pod: Json, nodes: list[Json]) -> Json:
    failed = {name(node): reason for node in nodes if (reason := refusal(pod, node))}
    return {"Nodes": {"items": [node for node in nodes if name(node) not in failed]}, "FailedNodes": failed}


def prioritize(pod: Json, nodes: list[Json]) -> list[Json]:
    return [{"Host": name(node), "Score": score(pod, node, nodes)} for node in nodes]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # keeps the connection open
    disable_nagle_algorithm = True  # otherwise each reply waits 40 ms

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        verb = {"/filter": filter_nodes, "/prioritize": prioritize}.get(self.path)
        if not verb or not request.get("Nodes"):
            self.send_error(404, "send whole nodes to /filter or /prioritize")
            return
        reply = json.dumps(verb(request["Pod"], request["Nodes"]["items"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Log nothing, because a replay makes thousands of requests."""


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a scheduling policy on loopback.")
    parser.add_argument("--port", type=int, default=8888, help="0 for any that is free (8888)")
    with ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler) as server:
        print(f"http://localhost:{server.server_port}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
