"""Serve a saved range answer through Prometheus' query API on loopback, with the fault that the URL's prefix names.

Usage: stub_server.py ANSWER PORT_FILE [CERTIFICATE].  Each request is appended to PORT_FILE.requests.
"""

import json
import re
import ssl
import sys
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

SERIES = json.loads(Path(sys.argv[1]).read_text())["data"]["result"]
SEEN: Counter[str] = Counter()
# How servers refuse a query that is too large, with the words that tell.  Status 200 has them as a warning.
LIMITS = {
    "thanos": (200, "receive series: rpc error: code = ResourceExhausted desc = exceeded chunks limit"),
    "thanos-series": (422, "expanding series: failed to send series: limit 12 violated (got 13)"),
    "mimir": (
        422,
        "the query exceeded the maximum number of series (limit: 12 series) (err-mimir-max-series-per-query)",
    ),
    "victoria": (
        422,
        "not enough memory for processing 9 data points; total available memory for concurrent requests: 1",
    ),
}


def select(query: str, end: float) -> list[dict[str, Any]]:
    start = end - int(re.findall(r"\[(\d+)ms\]$", query)[0]) / 1000
    found = SERIES
    for label, operator, value in re.findall(r'(\w+)(=~|!~|=)"([^"]*)"', query):
        found = [s for s in found if bool(re.fullmatch(value, s["metric"].get(label, ""))) != (operator == "!~")]
    clipped = [s | {"values": [sample for sample in s["values"] if start < sample[0] <= end]} for s in found]
    return [series for series in clipped if series["values"]]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        with Path(f"{sys.argv[2]}.requests").open("a") as log:
            print(self.path, *(f"{name}: {value}" for name, value in self.headers.items()), sep=" | ", file=log)

    def answer(self, status: int, body: object, headers: dict[str, str] | None = None, cut: bool = False) -> None:
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(data))} if headers is None else headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def refuse(self, status: int, words: str, headers: dict[str, str] | None = None) -> None:
        self.answer(status, {"status": "error", "errorType": "execution", "error": words}, headers)

    def misbehave_at_first(self, body: object) -> bool:
        match SEEN["flaky"]:
            case 2:
                self.refuse(429, "too many outstanding requests", {"Retry-After": "1"})
            case 4:
                self.answer(502, "<html>Bad Gateway</html>")
            case 6:
                self.answer(200, body, cut=True)
            case 8:
                self.answer(200, body, {}, cut=True)  # with no length, only the JSON shows the cut
            case 10:
                self.refuse(422, "proxy Series(): rpc error: code = Aborted desc = No StoreAPIs matched for this query")
            case _:
                return False
        return True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        fault, _, argument = url.path.removesuffix("/api/v1/query").strip("/").partition("/")
        parameters = dict(parse_qsl(url.query))
        result = select(parameters["query"], float(parameters["time"]))
        body = {"status": "success", "data": {"resultType": "matrix", "result": result}}
        echo = f"the request {self.path[:40]} had {self.headers['Authorization']} and {self.headers['X-Tenant']}"
        SEEN.update([fault, self.path])
        if fault == "flaky" and self.misbehave_at_first(body):
            return
        is_late = "kube_job" in parameters["query"]
        match fault:
            case "series" if len(result) > int(argument):
                self.refuse(500, "exceeded series limit")
            case "limit" if len(result) > 12:
                status, words = LIMITS[argument]
                if status == 200:
                    self.answer(
                        200, body | {"data": {"resultType": "matrix", "result": result[:3]}, "warnings": [words]}
                    )
                else:
                    self.refuse(status, words)
            case "quoting" if "limitrange" in parameters["query"] and SEEN[self.path] < 2:
                self.refuse(503, f"error when executing query={parameters['query']}: cannot reach vmstorage")
            case "status" if is_late or argument == "503":
                self.refuse(int(argument), echo, {"Retry-After": "600"} if argument == "429" else None)
            case "warnings" if is_late:
                self.answer(200, body | {"warnings": [f"a store is down; {echo}"]})
            case "partial" if is_late:
                self.answer(200, body | {"isPartial": True})
            case "redirect":
                self.answer(307, "", {"Location": f"http://127.0.0.1:{argument}{self.path}"})
            case "cut":
                self.answer(200, body, cut=True)
            case "login":
                self.answer(200, f"<html>{echo}</html>")
            case _:
                self.answer(200, body)


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Handler)
    if len(sys.argv) > 3:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[3])
        server.socket = context.wrap_socket(server.socket, server_side=True)
    Path(sys.argv[2]).write_text(str(server.server_port))
    server.serve_forever()


if __name__ == "__main__":
    main()
