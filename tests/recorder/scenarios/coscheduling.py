"""GPU gangs under the Coscheduling plugin of scheduler-plugins."""

import os
import shutil
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done


def coscheduling(cluster: Cluster, rng: Random) -> None:
    add_nodes(cluster, [make.node(f"gpu-{i}", "64", "256Gi", {}, gpus=8) for i in range(6)])
    cluster.create_definitions("COSCHEDULING_CRDS")
    cluster.start_controllers("--kube-api-qps=200", "--kube-api-burst=400")
    (cluster.home / "kube-scheduler").symlink_to(shutil.which("scheduler-plugins") or "scheduler-plugins")
    os.environ["PATH"] = f"{cluster.home}{os.pathsep}{os.environ['PATH']}"
    plugin = [{"name": "Coscheduling"}]
    cluster.start_scheduler(
        {
            "profiles": [
                {
                    "schedulerName": "default-scheduler",
                    "plugins": {
                        "multiPoint": {"enabled": plugin},
                        "queueSort": {"enabled": plugin, "disabled": [{"name": "*"}]},
                    },
                    "pluginConfig": [{"name": "Coscheduling", "args": {"permitWaitingTimeSeconds": 10}}],
                }
            ]
        },
        scores=False,
    )
    timeline: Timeline = []
    pods = 0
    for index in range(50):
        name, (size, gpus) = (
            f"train-{index:02}",
            rng.choice([(2, 1), (4, 1), (2, 2), (3, 2), (4, 2), (8, 1), (2, 4), (3, 4), (6, 2), (2, 8)]),
        )
        template = make.template(name, str(4 * gpus), f"{16 * gpus}Gi", rng.randint(10, 26), gpus)
        template["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = name
        group = {
            "apiVersion": "scheduling.x-k8s.io/v1alpha1",
            "kind": "PodGroup",
            "metadata": {"name": name},
            "spec": {"minMember": size},
        }
        timeline += [
            (2.5 * index, creation(cluster, group)),
            (2.5 * index, creation(cluster, make.job(name, size, template))),
        ]
        pods += size
    play(timeline)
    wait_until_done(cluster, pods, 450)
    cluster.files["final.yaml"] = cluster.kubectl("get", "nodes,pods,jobs,podgroups", "-o", "yaml")
