"""Stepwise scenarios in which pods of higher priority arrive on full nodes."""

import contextlib
import time
from functools import partial
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import HOSTNAME, REQUIRED, ZONE, Json, full_name
from recorder.scenarios.steps import add_nodes, has_started, scheduling_state, submit_and_settle
from recorder.waiting import wait_for


def preemption(cluster: Cluster, rng: Random) -> None:
    add_nodes(
        cluster, [make.node(f"node-{i:02}", rng.choice(["4", "8"]), "32Gi", {ZONE: "abc"[i % 3]}) for i in range(12)]
    )
    tiers = {"batch": 10, "standard": 100, "high": 1000, "critical": 10000}
    for name, value in tiers.items():
        cluster.api.create(make.priority_class(name, value))
    cluster.api.create(make.priority_class("patient", 5000, preemptionPolicy="Never"))
    cluster.api.create(make.budget("db", minAvailable=1000))  # never allows a disruption
    cluster.start_controllers()
    cluster.start_scheduler({})
    for index in range(150):
        tier = rng.choices([*tiers, "patient"], [8, 4, 0, 0, 0] if index < 55 else [1, 3, 4, 3, 1])[0]
        template = make.template(
            rng.choice(["web", "web", "db"]), rng.choice(["500m", "1", "1", "2", "3"]), "2Gi", priorityClassName=tier
        )
        template["spec"]["nodeSelector"] = {ZONE: rng.choice("abc")} if rng.random() < 0.2 else {}
        pod = make.pod(f"{tier}-{index:03}", template)
        if submit_and_settle(cluster, pod):
            wait_for("the pod to start", partial(has_started, cluster, pod))
            time.sleep(1)  # start times have whole seconds, and they break ties between victims


def is_refused_or_started(cluster: Cluster, pod: Json) -> bool:
    return scheduling_state(cluster, pod) == "refused" or has_started(cluster, pod)


def preemption_constraints(cluster: Cluster, rng: Random) -> None:
    """Preemption with budgets that allow some, negative priorities, ports, anti-affinity and spread."""
    add_nodes(
        cluster, [make.node(f"node-{i:02}", rng.choice(["4", "6"]), "16Gi", {ZONE: "abc"[i % 3]}, 6) for i in range(9)]
    )
    tiers = {"neg": -50, "batch": 10, "standard": 100, "high": 1000, "critical": 10000}
    for name, value in tiers.items():
        cluster.api.create(make.priority_class(name, value))
    cluster.api.create(make.budget("db", minAvailable=6))
    cluster.start_controllers()
    cluster.start_scheduler({})
    for index in range(135):
        tier = rng.choices([*tiers], [4, 6, 3, 0, 0] if index < 40 else [0, 1, 4, 4, 2])[0]
        app = rng.choice(["web", "api", "db"])
        template = make.template(app, rng.choice(["500m", "1", "1", "2", "3"]), "2Gi", priorityClassName=tier)
        roll, match = rng.random(), {"matchLabels": {"app": rng.choice(["web", "api", "db"])}}
        if roll < 0.12:
            template["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
        elif roll < 0.34:
            template["spec"]["affinity"] = {
                rng.choice(["podAntiAffinity", "podAffinity"]): {
                    REQUIRED: [{"labelSelector": match, "topologyKey": HOSTNAME}]
                }
            }
        elif roll < 0.5:
            template["spec"]["topologySpreadConstraints"] = [
                {
                    "maxSkew": 1,
                    "topologyKey": rng.choice([HOSTNAME, ZONE]),
                    "labelSelector": {"matchLabels": {"app": app}},
                    "whenUnsatisfiable": "DoNotSchedule",
                }
            ]
        pod = make.pod(f"{tier}-{index:03}", template)
        cluster.api.create(pod)
        wait_for(full_name(pod), partial(scheduling_state, cluster, pod))
        with contextlib.suppress(TimeoutError):
            wait_for("start", partial(is_refused_or_started, cluster, pod), 4)
        if scheduling_state(cluster, pod) != "bound":
            cluster.api.delete_now(pod)
        time.sleep(0.9)
