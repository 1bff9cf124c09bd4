"""Record a scenario on a real control plane, which listens only on loopback."""

import argparse
import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from recorder.control_plane.cluster import Cluster
from recorder.decisions import decisions
from recorder.facts.summary import facts_text
from recorder.scenarios.catalog import SCENARIOS, Scenario

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "openssl")
ISOLATED = "RECORDER_ISOLATED"


def missing_prerequisite(scenario: Scenario) -> str:
    """What the user must supply first, or "" if all is there."""
    needed = [*PROGRAMS, *scenario.addons, *(("unshare", "ip") if scenario.addons else ())]
    if missing := [program for program in needed if not shutil.which(program)]:
        return f"these programs are not on PATH: {', '.join(missing)}; install them, or add their folder to PATH"
    if scenario.definitions and not os.environ.get(scenario.definitions):
        return f"{scenario.definitions} is not set; set it to the folder of the add-on's CustomResourceDefinitions"
    return ""


def isolate() -> None:
    """Start again in a network namespace that has only loopback: some add-ons cannot be told where to listen."""
    if ISOLATED not in os.environ:
        as_root = ["--map-root-user"] if os.geteuid() else []
        command = [sys.executable, "-B", "-m", "recorder.record_command", *sys.argv[1:]]
        os.execvpe("unshare", ["unshare", "--net", *as_root, *command], {**os.environ, ISOLATED: "1"})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("record: the network namespace has more than loopback, so the add-on was not started")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def save(cluster: Cluster, out: Path) -> None:
    for name, text in cluster.files.items():
        (out / name).write_text(text)
    for name, content in cluster.packed.items():
        (out / name).write_bytes(content)
    with (cluster.home / "audit.log").open("rb") as raw, gzip.open(out / "audit.log.gz", "wb") as packed:
        shutil.copyfileobj(raw, packed)
    log = cluster.home / "kube-scheduler.log"
    if log.exists() and (lines := [json.dumps(decision) + "\n" for decision in decisions(log)]):
        (out / "decisions.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode()))


def record(scenario: Scenario, seed: int, level: str, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    home = Path(tempfile.mkdtemp(prefix="recorder-"))
    print(f"The programs' logs are in {home}; they stay there if the recording fails.", file=sys.stderr)
    with Cluster(home, level, scenario.nodes_boot) as cluster:
        scenario.play(cluster, Random(seed))
        time.sleep(1)
        if cluster.kubelets.failure:
            sys.exit(f"record: a stand-in kubelet failed, so nothing is kept: {cluster.kubelets.failure}")
    save(cluster, out)
    shutil.rmtree(home)


def main() -> None:
    parser = argparse.ArgumentParser(prog="record", description=__doc__)
    parser.add_argument("scenario", choices=SCENARIOS, metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("out", type=Path, metavar="FOLDER", help="where to put the recording")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives another workload of the same kind")
    parser.add_argument(
        "--level",
        default="RequestResponse",
        choices=["Metadata", "Request", "RequestResponse"],
        help="the audit level of writes",
    )
    args = parser.parse_args()
    scenario = SCENARIOS[args.scenario]
    if problem := missing_prerequisite(scenario):
        parser.exit(2, f"record: {problem}\n")
    if scenario.addons:
        isolate()
    record(scenario, args.seed, args.level, args.out)
    if args.level == "RequestResponse" and scenario.has_pods:
        (args.out / "facts.json").write_text(facts_text(args.out / "audit.log.gz", args.scenario))


if __name__ == "__main__":
    main()
