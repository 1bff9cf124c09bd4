"""The life of each of Cluster Autoscaler's nodes."""

from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.facts.nodes import node_facts
from recorder.facts.pods import evictions
from recorder.facts.series import rounded
from recorder.objects import NOT_READY, Json

# Instance type, CPUs, memory and hourly price.
NODE_GROUPS = {
    "general": ("m.2xlarge", "8", "32Gi", 0.384),
    "compute": ("c.4xlarge", "16", "32Gi", 0.68),
    "memory": ("r.2xlarge", "8", "64Gi", 0.504),
}
# Each phase's end in seconds. The next begins a second later.
CLUSTER_AUTOSCALER_PHASES = {"base": 39, "peak": 99, "trough": 219, "second-peak": 269, "night": 389}


def facts(log: list[Write], _: Path) -> Json:
    nodes: dict[str, Json] = {}
    for write in accepted(log, "nodes"):
        if write.verb == "create":
            group = write.response["metadata"]["labels"]["node-pool"]
            nodes[write.name] = {
                "name": write.name,
                "pool": group,
                "type": NODE_GROUPS[group][0],
                "price": NODE_GROUPS[group][3],
                "joined_s": write.at,
            }
        elif write.verb == "delete":
            nodes[write.name]["gone_s"] = write.at
        else:
            taints = {taint["key"] for taint in write.response["spec"].get("taints", [])}
            stages = {"ready_s": NOT_READY not in taints, "disrupted_s": "ToBeDeletedByClusterAutoscaler" in taints}
            nodes[write.name] = nodes[write.name] | {
                stage: write.at for stage, reached in stages.items() if reached and stage not in nodes[write.name]
            }
    evicted = Counter(node for _, node in evictions(log))
    for name, node in nodes.items():
        node |= {"evictions": evicted[name]} | (
            {"reason": "Underutilized" if evicted[name] else "Empty"} if "gone_s" in node else {}
        )
    return node_facts(log, list(nodes.values()), CLUSTER_AUTOSCALER_PHASES) | {
        "nodes": [rounded(node) for node in nodes.values()]
    }
