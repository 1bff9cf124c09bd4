"""Which devices were allocated."""

from collections import Counter, defaultdict
from pathlib import Path

from recorder.facts.audit_log import Write, accepted
from recorder.objects import Json


def facts(log: list[Write], _: Path) -> Json:
    held: dict[str, list[Json]] = defaultdict(list)
    allocations, peak, sharers = [], 0, 0
    for write in accepted(log, "resourceclaims/status"):
        results = write.response["status"].get("allocation", {}).get("devices", {}).get("results", [])
        allocations += [results] if results and not held[write.name] else []
        held[write.name] = results
        peak, sharers = (
            max(peak, sum(map(len, held.values()))),
            max(sharers, len(write.response["status"].get("reservedFor", []))),
        )
    chosen = Counter(
        choice for results in allocations for choice in {r["request"].partition("/")[2] for r in results} if choice
    )
    return {
        "offered": sum(
            len(write.response["spec"]["devices"]) for write in accepted(log, "resourceslices", verb="create")
        ),
        "claims": len(accepted(log, "resourceclaims", verb="create")),
        "allocations": len(allocations),
        "allocated": dict(sorted(Counter(r["driver"] for results in allocations for r in results).items())),
        "first_available": dict(sorted(chosen.items())),
        "most_in_use": peak,
        "in_use_at_end": sum(map(len, held.values())),
        "most_pods_on_a_claim": sharers,
    }
