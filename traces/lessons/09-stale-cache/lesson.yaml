title: The stale cache
settings: [faults.missNodeChanges=true, cures.resync=2m]
until: 150s
story:
- A scheduler does not query the API server before each decision. It decides from a cache, which it keeps up to date by
  watching for changes.
- This scheduler has a bug, and misses changes to nodes. As a safety net, it reads all nodes again every two minutes,
  counting from 0 s.
- Both pods select the label team=shop. node-0 has it from the start, and node-1 is given it at 20 s.
question: Why does a pod wait beside an empty node that suits it?
predict: At what time, in seconds, is the pod till placed?
answer: SELECT scheduled_s FROM pods WHERE name = 'till'
claims:
- says: The pod till waits for 85 s, although it could have run on node-1 all that time. The scheduler's cache still has
    the node's old labels.
  holds: SELECT round(seconds) = 85 AND round(pending_s) = 85 AND node = 'node-1' FROM blocks JOIN pods USING (pod_id)
    WHERE name = 'till' AND cause = 'stale cache'
- says: Without the safety net, till is never placed, although nothing crashes and other pods are scheduled.
  policy: default,cures.resync=0s
  holds: SELECT group_concat(outcome) = 'running,pending' FROM (SELECT outcome FROM pods ORDER BY name)
exercise: Leave the bug in, and have till placed within 5 s of its arrival. `podsim policies --settings` lists the
  mitigations, whose names start with cures. Turn one on with --set.
mayChange: {settings: [cures.*]}
goal: SELECT scheduled_s - created_s <= 5.01 AND (SELECT value = 'true' FROM settings WHERE key = 'faults.missNodeChanges')
  FROM pods WHERE name = 'till'
solution: A shorter resync interval limits the delay, but reads every node more often. Refreshing the cache whenever a
  node changes removes the delay.
commands:
- podsim lesson stale-cache --set cures.resync=5s --check
- podsim lesson stale-cache --set cures.invalidate=true --check
