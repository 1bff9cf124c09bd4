"""A stand-in for every node's kubelet."""

import heapq
import threading
import time
from collections.abc import Callable

from recorder.control_plane.api import Api, object_path
from recorder.objects import DURATION, Json, full_name, timestamp

START_DELAY_S = 0.2
STOP_DELAY_S = 0.5


class Kubelets:
    """Starts bound pods, completes them after DURATION, and confirms their deletion."""

    def __init__(self, port: int) -> None:
        self.pods: dict[str, Json] = {}
        self.succeeded: set[str] = set()
        self.port = port
        self.due: list[tuple[float, int, str, Json]] = []
        self.planned: set[tuple[str, str]] = set()
        self.lock = threading.Lock()
        self.stopped = False
        self.failure: Exception | None = None
        for loop in (self.observe, *[self.act] * 8):
            self.run(loop)

    def run(self, loop: Callable[[], None]) -> None:
        threading.Thread(target=self.until_stopped, args=(loop,), daemon=True).start()

    def until_stopped(self, loop: Callable[[], None]) -> None:
        try:
            while not self.stopped:  # the server drops a watch that falls behind
                loop()
        except Exception as failure:
            if not self.stopped:
                self.failure = failure
                raise

    def plan(self, step: str, pod: Json, delay: float) -> None:
        with self.lock:
            if (step, pod["metadata"]["uid"]) not in self.planned:
                self.planned.add((step, pod["metadata"]["uid"]))
                heapq.heappush(self.due, (time.monotonic() + delay, len(self.planned), step, pod))

    def observe(self) -> None:
        for event in Api(self.port, "kubelet").watch("/api/v1/pods"):
            pod = event["object"]
            if event["type"] == "ERROR" or self.stopped:
                return
            if event["type"] == "DELETED":
                self.pods.pop(full_name(pod), None)
                continue
            self.pods[full_name(pod)] = pod
            if pod["status"]["phase"] == "Succeeded":
                self.succeeded.add(pod["metadata"]["uid"])
            if pod["spec"].get("nodeName"):
                self.notice(pod)

    def notice(self, pod: Json) -> None:
        if pod["metadata"].get("deletionTimestamp"):
            self.plan("Deleted", pod, STOP_DELAY_S)
        else:
            self.plan("Running", pod, START_DELAY_S)

    def act(self) -> None:
        api = Api(self.port, "kubelet")
        while not self.stopped:
            with self.lock:
                due = heapq.heappop(self.due) if self.due and self.due[0][0] <= time.monotonic() else None
            if not due:
                time.sleep(0.01)
                continue
            _, _, step, pod = due
            now = self.pods.get(full_name(pod))
            if not now or now["metadata"]["uid"] != pod["metadata"]["uid"]:
                continue
            now = max(now, pod, key=lambda seen: int(seen["metadata"]["resourceVersion"]))  # the watch may lag
            if step == "Deleted":
                self.stop(api, now)
            elif not now["metadata"].get("deletionTimestamp"):
                self.report(api, now, step)

    def stop(self, api: Api, pod: Json) -> None:
        api.delete_now(pod)

    def report(self, api: Api, pod: Json, phase: str) -> None:
        ready = {"type": "Ready", "status": str(phase == "Running"), "lastTransitionTime": timestamp()}
        others = [c for c in pod["status"].get("conditions", []) if c["type"] != "Ready"]
        status: Json = {"phase": phase, "conditions": [*others, ready]}
        if phase == "Running":
            status["startTime"] = timestamp()
            if duration := pod["metadata"].get("annotations", {}).get(DURATION):
                self.plan("Succeeded", pod, float(duration.rstrip("s")))
        api.call("PATCH", object_path(pod) + "/status", {"status": status}, allow=(404, 409, 422))
