title: The descheduling loop
policy: deschedule-empty
until: 200s
story:
- A descheduler evicts pods that it thinks are in the wrong place. This descheduler tries to empty underused nodes, so
  that they can be switched off. It makes a pass once a minute, counting from 0 s.
- A descheduler does not place pods. The Deployment replaces an evicted pod, and the scheduler places the replacement as
  in lesson 1.
question: What if the descheduler and the scheduler disagree?
predict: How many pods have been evicted by 200 s?
answer: SELECT count(*) FROM evictions
claims:
- says: Each eviction empties node-1. The scheduler prefers the emptiest node, so the replacement goes straight back to
    node-1.
  holds: SELECT count(*) = 3 AND min(node = 'node-1') FROM pods WHERE replaces IS NOT NULL
- says: The Deployment web is interrupted at every pass, and no node is ever freed. Both the descheduler and the
    scheduler are working as configured.
  holds: SELECT group_concat(round(time_s), ' ') = '60.0 120.0 180.0'
    AND (SELECT count(DISTINCT node) = 2 FROM pods WHERE outcome = 'running') FROM evictions
exercise: Keep the descheduler, and end with both pods on one node. To combine two policies, join them with a comma in
  -p.
mayChange: {policy: true}
goal: SELECT count(*) = 2 AND count(DISTINCT node) = 1
  AND (SELECT resolved_policy LIKE '%DeschedulerPolicy%' FROM runs) FROM pods WHERE outcome = 'running'
solution: The scheduler and the descheduler must have the same goal. With binpack, the scheduler also prefers the fuller
  node.
commands:
- podsim lesson descheduling-loop -p deschedule-empty,binpack --check
