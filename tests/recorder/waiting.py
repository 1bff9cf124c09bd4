"""Waiting for something to happen in the cluster."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def wait_for(what: str, ready: Callable[[], Result], seconds: float = 90) -> Result:
    """Return the first true result of `ready`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := ready():
            return result
        time.sleep(0.005)
    raise TimeoutError(f"waited {seconds} s for {what}")
