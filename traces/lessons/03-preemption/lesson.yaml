title: Priority and preemption
story:
- A pod that fits nowhere may evict pods of lower priority. For each node, the scheduler works out which pods it would
  have to evict. These are the victims. It then compares each node's highest-priority victim, and picks the node where
  that priority is lowest.
- The first four pods are spread as in lesson 1.
question: When an important pod finds no room, which pods are evicted?
predict: Which node does the pod urgent go to?
answer: SELECT node FROM pods WHERE name = 'urgent'
claims:
- says: The pod urgent starts at once. The pods backup and index are evicted, and lose 40 s of work between them.
  holds: SELECT group_concat(name) IN ('backup,index', 'index,backup') AND round(sum(ran_s)) = 40
    AND (SELECT pending_s < 0.01 FROM pods WHERE name = 'urgent') FROM evictions
- says: The pod scratch has the lowest priority of all, but survives. All victims must come from one node. scratch
    shares its node with report, which has a higher priority than any pod on the other node.
  holds: SELECT s.outcome = 'succeeded' AND s.priority = (SELECT min(priority) FROM pods) AND s.node = r.node
    AND r.priority > (SELECT max(priority) FROM pods WHERE outcome = 'evicted')
    FROM pods s, pods r WHERE s.name = 'scratch' AND r.name = 'report'
- says: The victims never come back, because they have no controller. A Job or a Deployment would replace them.
  holds: SELECT count(*) = 5 AND count(replaces) = 0 AND sum(outcome = 'evicted') = 2 FROM pods
exercise: Copy the lesson. Let urgent keep the highest priority, and change its PriorityClass so that it evicts no pod.
  How long does urgent then wait?
mayChange: {objects: [PriorityClass/top]}
goal: SELECT count(*) = 5 AND min(outcome = 'succeeded') AND (SELECT value FROM summary WHERE metric = 'nodes') = 2
  AND (SELECT priority FROM pods WHERE name = 'urgent') > max(priority) FILTER (WHERE name <> 'urgent') FROM pods
solution: With a preemptionPolicy of Never, a priority only puts a pod at the front of the queue.
commands:
- podsim lesson preemption --copy my-lesson
- sed -i 's/PreemptLowerPriority/Never/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
