"""Small pods half fill the cluster; whether large ones find room depends on the policy."""

from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import Json
from recorder.scenarios.steps import Timeline, add_nodes, creation, play, wait_until_done


def fragments(cluster: Cluster, rng: Random, config: Json) -> None:
    add_nodes(cluster, [make.node(f"node-{i:02}", "8", "32Gi", {}) for i in range(12)])
    cluster.start_controllers("--kube-api-qps=200", "--kube-api-burst=400")
    cluster.start_scheduler(config, scores=False)
    timeline: Timeline = []
    at, pods = 0.0, 0
    for index in range(130):
        at, large = at + rng.expovariate(1.3), rng.random() < 0.2
        size, cpu, seconds = (1, "7", rng.randint(6, 12)) if large else (rng.randint(1, 4), "1", rng.randint(10, 26))
        timeline.append(
            (
                at,
                creation(
                    cluster, make.job(f"job-{index:03}", size, make.template(f"job-{index}", cpu, f"{cpu}Gi", seconds))
                ),
            )
        )
        pods += size
    play(timeline)
    wait_until_done(cluster, pods, 400)


def fragments_spread(cluster: Cluster, rng: Random) -> None:
    fragments(cluster, rng, {})


def fragments_packed(cluster: Cluster, rng: Random) -> None:
    fragments(
        cluster,
        rng,
        {
            "profiles": [
                {
                    "schedulerName": "default-scheduler",
                    "plugins": {"score": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}]}},
                    "pluginConfig": [
                        {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}
                    ],
                }
            ]
        },
    )
