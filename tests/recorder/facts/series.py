"""Arithmetic on lists of times and counts."""

import itertools
import math
from collections.abc import Iterator

from recorder.objects import Json


def percentiles(values: list[float]) -> dict[str, float]:
    """Mean and nearest-rank percentiles."""
    ordered = sorted(values)
    ranks = {f"p{p}": ordered[math.ceil(p * len(ordered) / 100) - 1] for p in (50, 90, 99, 100)}
    return {name: round(value, 3) for name, value in {"mean": sum(ordered) / len(ordered), **ranks}.items()}


def changes(series: list[tuple[float, int]]) -> list[tuple[float, int]]:
    return [next(run) for _, run in itertools.groupby(series, lambda point: point[1])]


def area(series: list[tuple[float, int]], end: float) -> float:
    return round(sum(value * (until - at) for (at, value), (until, _) in itertools.pairwise([*series, (end, 0)])), 1)


def grouped_by(records: list[Json], field: str) -> Iterator[tuple[str, list[Json]]]:
    for value in sorted({record[field] for record in records}):
        yield value, [record for record in records if record[field] == value]


def rounded(record: Json) -> Json:
    return {
        name: round(value, 3) if name.endswith("_s") and isinstance(value, float) else value
        for name, value in record.items()
    }
