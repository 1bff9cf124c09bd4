"""Write the metrics of a small made-up cluster, in each form and with each quirk that podsim must read.

Times count from the first scrape.  The cluster's story:

    50   the Job train creates two pods for the one GPU; the second waits until 251
    100  the Deployment web grows from 2 to 4 pods
    200  the node n3 joins
    310  web rolls out a smaller template
    400  the pod urgent preempts the pod of the Job filler
    500  web shrinks to 2 pods
    610  the node n2 is drained, so db-0 is created again on n3; n2 goes at 700

The CronJob tick runs a Job every five minutes, for as long as the metrics last.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

START = 1_700_000_100
OLD = -3600
FOREVER = math.inf
GIB = 1 << 30
LOOK_BACK = 300
QUIRKS = ["paired", "restarted", "sharded", "exported", "old", "no-created", "look-back", "two-clusters", "long-gap"]

Labels = dict[str, str]
Samples = list[tuple[float, float]]


@dataclass
class Fact:
    """A series has this value from `since` until `until`."""

    name: str
    labels: Labels
    value: float | Callable[[float], float]
    since: float
    until: float


@dataclass
class Pod:
    name: str
    owner: tuple[str, str]
    node: str
    created: float
    bound: float
    cpu: float = 1
    ended: float = FOREVER
    gone: float = FOREVER
    priority_class: str = ""
    extras: list[tuple[str, Labels, float]] = field(default_factory=list)


class Cluster:
    def __init__(self) -> None:
        self.facts: list[Fact] = []

    def add(self, name: str, labels: Labels, value: float, since: float, until: float = FOREVER) -> None:
        self.facts.append(Fact(f"kube_{name}", labels, value, since, until))

    def object(self, kind: str, name: str, since: float, until: float = FOREVER, **values: float) -> Labels:
        labels = {"job_name" if kind == "job" else kind: name}
        if kind not in ("node", "namespace"):
            labels["namespace"] = "shop"
        for metric, value in {"created": START + since, **values}.items():
            self.add(f"{kind}_{metric}", labels, value, since, until)
        return labels

    def steps(self, name: str, labels: Labels, values: dict[float, float], until: float = FOREVER) -> None:
        for (since, value), end in zip(values.items(), [*list(values)[1:], until], strict=True):
            self.add(name, labels, value, since, end)

    def node(self, name: str, since: float, cordoned: float = FOREVER, until: float = FOREVER) -> Labels:
        labels = self.object("node", name, since, until)
        self.add("node_info", labels | {"kubelet_version": "v1.33.1"}, 1, since, until)
        self.steps("node_spec_unschedulable", labels, {since: 0, cordoned: 1}, until)
        for resource, amount in {"cpu": 4, "memory": 16 * GIB, "pods": 110}.items():
            self.add("node_status_allocatable", labels | {"resource": resource}, amount, since, until)
        return labels

    def pod(self, pod: Pod) -> None:
        labels = {"namespace": "shop", "pod": pod.name, "uid": f"{pod.name}.{pod.created}"}
        started = pod.bound + 2
        kind, owner = pod.owner
        for node, since, until in (("", pod.created, pod.bound), (pod.node, pod.bound, pod.gone)):
            info = {"created_by_kind": kind, "created_by_name": owner, "priority_class": pod.priority_class}
            self.add("pod_info", labels | info | {"node": node}, 1, since, until)
            for resource, amount in {"cpu": pod.cpu, "memory": GIB}.items():
                request = {"container": "main", "resource": resource, "node": node}
                self.add("pod_container_resource_requests", labels | request, amount, since, until)
        times = {"created": pod.created, "status_scheduled_time": pod.bound, "start_time": started}
        for metric, time in (times | {"completion_time": pod.ended}).items():
            self.add(f"pod_{metric}", labels, START + time, time, pod.gone)
        self.add("pod_status_ready_time", labels, START + started, started, min(pod.ended, pod.gone))
        for phase in ("Pending", "Running", "Succeeded"):
            changes = {pod.created: "Pending", started: "Running", pod.ended: "Succeeded"}
            values = {time: float(now == phase) for time, now in changes.items() if time < pod.gone}
            self.steps("pod_status_phase", labels | {"phase": phase}, values, pod.gone)
        for metric, more, value in pod.extras:
            self.add(f"pod_{metric}", labels | more, value, pod.created, pod.gone)
        if pod.name.startswith("web-"):
            for container in ("main", ""):  # the second is the whole pod's
                used = {"namespace": "shop", "pod": pod.name, "container": container}
                cpu = Fact("container_cpu_usage_seconds_total", used, lambda t: (t - started) / 4, started, pod.gone)
                self.facts += [cpu, Fact("container_memory_working_set_bytes", used, GIB, started, pod.gone)]

    def job(self, name: str, since: float, size: int, owner: str = "", until: float = FOREVER) -> None:
        labels = self.object("job", name, since, until, spec_parallelism=size, spec_completions=size)
        self.add("job_owner", labels | {"owner_kind": owner and "CronJob", "owner_name": owner}, 1, since, until)


def add_web(cluster: Cluster) -> None:
    web = cluster.object("deployment", "web", OLD)
    cluster.steps("deployment_spec_replicas", web, {OLD: 2, 100: 4, 500: 2})
    replicas: dict[str, dict[float, float]] = {"web-aaa": {OLD: 2, 100: 4, 315: 0}, "web-bbb": {310: 4, 500: 2}}
    for name, counts in replicas.items():
        labels = cluster.object("replicaset", name, min(counts))
        cluster.add("replicaset_owner", labels | {"owner_kind": "Deployment", "owner_name": "web"}, 1, min(counts))
        cluster.steps("replicaset_spec_replicas", labels, counts)
    for i, node in enumerate(["n1", "n2", "n1", "n2"]):
        created = OLD if i < 2 else 100
        cluster.pod(Pod(f"web-aaa-{i}", ("ReplicaSet", "web-aaa"), node, created, created, gone=315))
        gone = FOREVER if i < 2 else 500
        cluster.pod(Pod(f"web-bbb-{i}", ("ReplicaSet", "web-bbb"), "n3", 310, 310, cpu=0.5, gone=gone))


def add_training(cluster: Cluster) -> None:
    gpu = cluster.node("gpu", OLD)
    cluster.add("node_status_allocatable", gpu | {"resource": "nvidia_com_gpu"}, 1, OLD)
    cluster.add("node_spec_taint", gpu | {"key": "nvidia.com/gpu", "effect": "NoSchedule"}, 1, OLD)
    extras: list[tuple[str, Labels, float]] = [
        ("container_resource_requests", {"container": "main", "resource": "nvidia_com_gpu"}, 1),
        ("init_container_resource_requests", {"container": "download", "resource": "cpu"}, 2),
        ("init_container_resource_requests", {"container": "proxy", "resource": "cpu"}, 0.25),
        ("init_container_info", {"container": "proxy", "restart_policy": "Always"}, 1),
        ("overhead_cpu_cores", {}, 0.125),
        ("nodeselectors", {"nodeselector_example_com_gpu_model": "a100"}, 1),
    ]
    cluster.job("train", 50, 2)
    for name, bound in (("train-a", 50), ("train-b", 251)):
        cluster.pod(Pod(name, ("Job", "train"), "gpu", 50, bound, ended=bound + 200, extras=extras))


def story(length: int) -> list[Fact]:
    cluster = Cluster()
    cluster.object("namespace", "kube-system", OLD)
    cluster.node("n1", OLD)
    cluster.node("n2", OLD, cordoned=610, until=700)
    cluster.node("n3", 200)
    add_web(cluster)
    add_training(cluster)
    cluster.object("statefulset", "db", OLD, replicas=1)
    claim = {"volume": "data", "persistentvolumeclaim": "data-db-0"}
    volume = [("spec_volumes_persistentvolumeclaims_info", claim, 1.0)]
    cluster.pod(Pod("db-0", ("StatefulSet", "db"), "n2", OLD, OLD, gone=612, extras=volume))
    cluster.pod(Pod("db-0", ("StatefulSet", "db"), "n3", 613, 614, extras=volume))
    cluster.job("filler", 340, 1)
    cluster.pod(Pod("filler-a", ("Job", "filler"), "n1", 340, 340, cpu=3, gone=401))
    cluster.pod(Pod("filler-b", ("Job", "filler"), "n2", 411, 411, cpu=3, ended=553))
    cluster.pod(Pod("urgent", ("", ""), "n1", 400, 402, cpu=3.5, ended=804, priority_class="high"))
    cluster.object("poddisruptionbudget", "web", OLD)
    quota = cluster.object("resourcequota", "all", OLD)
    cluster.add("resourcequota", quota | {"resource": "requests.cpu", "type": "hard"}, 40, OLD)
    scaler = cluster.object("horizontalpodautoscaler", "db", OLD, spec_min_replicas=1, spec_max_replicas=1)
    target = {"scaletargetref_kind": "StatefulSet", "scaletargetref_name": "db"}
    cluster.add("horizontalpodautoscaler_info", scaler | target, 1, OLD)
    tick = cluster.object("cronjob", "tick", OLD)
    cluster.add("cronjob_info", tick | {"schedule": "*/5 * * * *", "concurrency_policy": "Allow"}, 1, OLD)
    for at in range(300, length - 60, 300):
        name = f"tick-{(START + at) // 60}"
        cluster.job(name, at, 1, "tick", until=at + 900)
        cluster.pod(Pod(f"{name}-a", ("Job", name), "n3", at, at + 1, cpu=0.1, ended=at + 23, gone=at + 900))
    return cluster.facts


def renamed(fact: Fact, quirks: list[str]) -> tuple[str, Labels]:
    name, labels = fact.name, {key: value for key, value in fact.labels.items() if value}
    if "old" in quirks:
        labels.pop("uid", None)
        suffix = {"cpu": "_cpu_cores", "memory": "_memory_bytes", "pods": "_pods"}.get(labels.get("resource", ""))
        if suffix:
            name += suffix
            del labels["resource"]
    if "exported" in quirks and name.startswith("kube_"):
        own = {"namespace": "monitoring", "pod": "kube-state-metrics-0", "container": "metrics", "node": "n1"}
        labels = {f"exported_{key}" if key in own else key: value for key, value in labels.items()} | own
    return name, labels


def scrapers(fact: Fact, quirks: list[str]) -> Iterator[tuple[Labels, float, float, float]]:
    """Each scraper of the fact: its labels, its offset, and when it starts and stops."""
    if "restarted" in quirks:
        yield {"instance": "a"}, 0, 0, 850
        yield {"instance": "b"}, 0, 950, FOREVER
    elif "long-gap" in quirks:
        yield {"instance": "a"}, 0, 0, 300
        yield {"instance": "a"}, 0, 900, FOREVER
    elif "sharded" in quirks and not fact.labels.get("pod", "").startswith("web-"):
        yield {"instance": "b"}, -1, 0, FOREVER
    elif "paired" in quirks or "two-clusters" in quirks:
        label = "prometheus_replica" if "paired" in quirks else "cluster"
        yield {"instance": "a", label: "east"}, 0, 0, FOREVER
        yield {"instance": "a", label: "west"}, 11, 0, FOREVER
    else:
        yield {"instance": "a"}, 0, 0, FOREVER


def scrape(options: argparse.Namespace) -> Iterator[tuple[str, Labels, Samples]]:
    series: dict[tuple[str, tuple[tuple[str, str], ...]], Samples] = {}
    for fact in story(options.length):
        if fact.since >= fact.until or ("no-created" in options.quirk and fact.name.endswith("_created")):
            continue
        name, labels = renamed(fact, options.quirk)
        for own, offset, first, last in scrapers(fact, options.quirk):
            since = math.ceil((max(fact.since, first, options.at or 0) - offset) / options.interval)
            until = math.ceil((min(fact.until, last, (options.at or options.length) + 1) - offset) / options.interval)
            times = [turn * options.interval + offset for turn in range(since, until)]
            series.setdefault((name, tuple(sorted((labels | own).items()))), []).extend(
                (time, fact.value(time) if callable(fact.value) else fact.value) for time in times
            )
    for (name, pairs), samples in sorted(series.items()):
        if samples:
            yield name, dict(pairs), sorted(samples)


def with_ending(samples: Samples, options: argparse.Namespace) -> Samples:
    """A dump marks the end of a series.  Without that mark, a range query repeats its last sample."""
    time, value = samples[-1]
    later = range(int(time) + options.interval, options.length + 1, options.interval)
    if "look-back" in options.quirk:
        return samples + [(at, value) for at in later if at < time + LOOK_BACK]
    return samples + [(at, math.nan) for at in later[:1] if options.form == "dump"]


def write(options: argparse.Namespace) -> Iterator[str]:
    answer = []
    for name, labels, scraped in scrape(options):
        samples = [
            (START + time, f"{value:.15g}".replace("nan", "NaN")) for time, value in with_ending(scraped, options)
        ]
        pairs = [f'{key}="{value}"' for key, value in labels.items()]
        metric = {"__name__": name} | labels
        if options.form == "dump":
            yield from (f'{{__name__="{name}", {", ".join(pairs)}}} {value} {time}000\n' for time, value in samples)
        elif options.form == "openmetrics":
            yield from (f"{name}{{{','.join(pairs)}}} {value} {time}.000\n" for time, value in samples)
        elif options.form == "scrape":
            yield f"{name}{{{','.join(pairs)}}} {samples[0][1]}\n"
        else:
            answer.append(
                {"metric": metric, "value" if options.at else "values": samples[0] if options.at else samples}
            )
    if options.form == "openmetrics":
        yield "# EOF\n"
    if options.form == "answer":
        data = {"resultType": "vector" if options.at else "matrix", "result": answer}
        yield json.dumps({"status": "success", "data": data})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["dump", "openmetrics", "answer", "scrape"])
    parser.add_argument("quirk", nargs="*", help=", ".join(QUIRKS))
    parser.add_argument("--length", type=int, default=1200, help="in seconds")
    parser.add_argument("--interval", type=int, default=30, help="between scrapes")
    parser.add_argument("--at", type=int, help="write only the scrape of this time")
    sys.stdout.writelines(write(parser.parse_args()))


if __name__ == "__main__":
    main()
