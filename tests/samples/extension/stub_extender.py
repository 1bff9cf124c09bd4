"""Extenders for the tests, on a free port of loopback, which is printed.

The path is /MANNER/VERB. Each manner removes the node n1 and favours n3, and then does as its name says.
Every request is added to requests.jsonl. With a certificate as its argument, it speaks TLS.
"""

import json
import re
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FIXED: dict[str, Any] = {
    "list": [1, 2],
    "complains": {"Error": "no database"},
    "invents": {"NodeNames": ["n9"], "NodeNameToMetaVictims": {"n2": {"Pods": [{"UID": "nobody"}]}}},
    "mistypes": {"NodeNames": "n2"},
    "silent": {},
}
SCORES = {"loud": 100, "absurd": 10**15, "fraction": 1.5, "negative": -10}


def filter_reply(manner: str, request: Json, names: list[str]) -> Json:
    refused = names if manner == "closed" else ["n1"]
    reply: Json = {"FailedNodes": {name: "node(s) were unlucky" for name in names if name in refused}}
    if request["Nodes"]:
        items = [node for node in request["Nodes"]["items"] if node["metadata"]["name"] not in refused]
        return {**reply, "Nodes": {"items": items}}
    return {**reply, "NodeNames": [name for name in names if name not in refused]}


def preempt_reply(request: Json) -> Json:
    offered = request["NodeNameToMetaVictims"] or {
        node: {"Pods": [{"UID": pod["metadata"]["uid"]} for pod in victims["Pods"]]}
        for node, victims in request["NodeNameToVictims"].items()
    }
    return {"NodeNameToMetaVictims": {node: victims for node, victims in offered.items() if node == "n3"}}


def answer(manner: str, verb: str, request: Json) -> Any:
    if manner in FIXED:
        return FIXED[manner]
    if verb == "preempt":
        return preempt_reply(request)
    names = request["NodeNames"] or [node["metadata"]["name"] for node in request["Nodes"]["items"]]
    if verb == "filter":
        return filter_reply(manner, request, names)
    return [{"Host": name, "Score": SCORES.get(manner, 10) if name == "n3" else 0} for name in names]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        manner, verb = self.path.split("/")[-2:]
        with Path("requests.jsonl").open("a") as log:
            log.write(json.dumps({"path": self.path, "request": request}) + "\n")
        reply = "<html>" if manner == "garbles" else json.dumps(answer(manner, verb, request))
        time.sleep(1 if manner == "slow" else 0)
        body = (re.sub(r'"\w+":', lambda key: key[0].lower(), reply) if manner == "lower" else reply).encode()
        self.send_response({"breaks": 500, "redirects": 307}.get(manner, 200))
        self.send_header("Location", f"/redirected/{verb}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
    if sys.argv[1:]:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[1])
        context.load_verify_locations(sys.argv[1])
        context.verify_mode = ssl.CERT_REQUIRED
        server.socket = context.wrap_socket(server.socket, server_side=True)
    print(server.server_port, flush=True)
    server.serve_forever()
