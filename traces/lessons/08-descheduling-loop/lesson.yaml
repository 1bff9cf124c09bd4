title: The descheduling loop
policy: deschedule-empty
until: 200s
story:
- A descheduler evicts pods that it thinks are in the wrong place. This one wants to empty the nodes that are little
  used, so that they can be switched off. It looks once a minute, counting from 0 s.
- It does not place pods. The Deployment makes a new one, and the scheduler places that as in lesson 1.
question: What if the descheduler and the scheduler disagree?
predict: How many pods have been evicted by 200 s?
answer: SELECT count(*) FROM evictions
claims:
- says: Each eviction empties node-1. That makes it the scheduler's favourite, so the replacement goes straight back.
  holds: SELECT count(*) = 3 AND min(node = 'node-1') FROM pods WHERE replaces IS NOT NULL
- says: So web is interrupted at every pass, and no node is ever freed. Each program does just what it was told to.
  holds: SELECT group_concat(round(time_s), ' ') = '60.0 120.0 180.0'
    AND (SELECT count(DISTINCT node) = 2 FROM pods WHERE outcome = 'running') FROM evictions
exercise: Keep the descheduler, and end with both pods on one node. Policies act together when -p joins them with a comma.
goal: SELECT count(*) = 2 AND count(DISTINCT node) = 1 AND (SELECT policy LIKE '%deschedule-%' FROM runs)
  FROM pods WHERE outcome = 'running'
solution: The scheduler must want what the descheduler wants. With binpack it prefers the fuller node too.
commands:
- podsim lesson descheduling-loop -p deschedule-empty,binpack --check
