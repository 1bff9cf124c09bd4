title: A blocked drain
until: 150s
story:
- To drain a node is to cordon it, so that it gets no new pods, and then to evict its pods. An eviction is refused if it
  would leave fewer ready pods than a PodDisruptionBudget asks for. The drain tries again every 5 s.
- A Deployment creates a replacement only after a pod has been evicted. A pod of shop is ready 18 s after it starts.
- The three pods are spread as in lesson 1, so two of them are on node-0.
question: Why does a drain never end, although the other node has room?
predict: How many pods are left on node-0 at 150 s?
answer: SELECT count(*) FROM pods WHERE node = 'node-0' AND ended_s IS NULL
claims:
- says: The budget asks for all three replicas, so it refuses every eviction.
  holds: SELECT count(*) = 2 AND min(reason = 'disruption budget') AND NOT EXISTS (SELECT 1 FROM evictions)
    FROM eviction_refusals
- says: Waiting does not help. The eviction needs a fourth ready pod, and no fourth pod is created until an eviction.
  holds: SELECT count(*) = 3 AND min(outcome = 'running') AND (SELECT pods_left = 2 FROM cordons) FROM pods
exercise: Copy the lesson, and let the drain empty node-0. From 60 s on, at least three replicas must be ready.
mayChange:
  objects: [Deployment/shop spec.replicas, PodDisruptionBudget/shop]
goal: SELECT pods_left = 0 AND (SELECT min(ready) >= 3 FROM replicas WHERE time_s >= 60) FROM cordons
solution: A looser budget lets the drain through, but with only two replicas ready. A fourth replica gives the budget one
  pod to spare. The drain then moves one pod at a time, and waits for each replacement to be ready.
commands:
- podsim lesson blocked-drain --copy my-lesson
- >-
  sed -i 's/replicas: 3/replicas: 4/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
