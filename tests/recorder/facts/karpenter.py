"""The life of each of Karpenter's nodes."""

from collections import Counter
from pathlib import Path

from recorder.facts.audit_log import Write, accepted, read_events
from recorder.facts.nodes import node_facts
from recorder.facts.pods import evictions
from recorder.facts.series import rounded
from recorder.objects import CAPACITY_TYPE, HOSTNAME, INSTANCE_TYPE, NOT_READY, ZONE, Json, condition

PRICE = "eks-node-viewer/instance-price"  # the provider's label
# Each phase's end in seconds. The next begins a second later.
KARPENTER_PHASES = {"base": 44, "peak": 104, "trough": 304, "second-peak": 359, "night": 549}


def claims(log: list[Write], replacements: set[str]) -> list[Json]:
    """Each NodeClaim's life."""
    found: dict[str, Json] = {}
    for write in accepted(log, "nodeclaims", "nodeclaims/status"):
        if write.verb == "create":
            found[write.name] = {"name": write.name, "created_s": write.at, "replacement": write.name in replacements}
        if write.response["kind"] != "NodeClaim":
            continue
        claim, meta, labels = found[write.name], write.response["metadata"], write.response["metadata"]["labels"]
        if PRICE in labels:
            claim |= {
                "pool": labels["karpenter.sh/nodepool"],
                "type": labels[INSTANCE_TYPE],
                "capacity_type": labels[CAPACITY_TYPE],
                "zone": labels[ZONE],
                "price": float(labels[PRICE]),
            }
        if (reason := condition(write.response, "DisruptionReason").get("reason")) and "reason" not in claim:
            claim |= {"reason": reason, "disrupted_s": write.at}
        if "deletionTimestamp" in meta:
            claim.setdefault("deleted_s", write.at)
    for write in accepted(log, "nodes"):
        if write.response["kind"] == "Node" and (
            claim := found.get(write.response["metadata"]["labels"][HOSTNAME], {})
        ):
            claim.setdefault("node", write.name)
            claim.setdefault("joined_s", write.at)
            if all(taint["key"] != NOT_READY for taint in write.response["spec"].get("taints", [])):
                claim.setdefault("ready_s", write.at)
            if "deletionTimestamp" in write.response["metadata"] and not write.response["metadata"].get("finalizers"):
                claim.setdefault("gone_s", write.at)
    evicted = Counter(node for _, node in evictions(log))
    return [claim | {"evictions": evicted[claim.get("node", "?")]} for claim in found.values()]


def facts(log: list[Write], folder: Path) -> Json:
    """Of Karpenter's nodes alone. Only its own log tells which were launched to replace others."""
    lines = read_events(folder / "karpenter.log.gz")
    replacements = {
        line["NodeClaim"]["name"]
        for line in lines
        if (line["message"], line.get("controller")) == ("created nodeclaim", "disruption")
    }
    every = claims(log, replacements)
    return node_facts(log, every, KARPENTER_PHASES) | {
        "replacements": len(replacements),
        "claims": [rounded(claim) for claim in every],
    }
