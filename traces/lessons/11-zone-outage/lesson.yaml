title: A zone outage
until: 600s
story:
- When a node has been silent for 50 s, Kubernetes taints it as unreachable. Its pods stop being ready, but each is
  evicted only when its toleration of that taint ends. By default that takes 300 s. The Node stays in the cluster.
- The Deployment web has a topology spread constraint, with DoNotSchedule. A new pod may not give one zone two pods more
  than another zone has. Evicted pods do not count.
- Zone b loses power, and node-b is tainted at 60 s.
question: Does a service that is spread over two zones recover when one is lost?
predict: How many of web's two replicas are ready at 600 s?
answer: SELECT ready FROM replicas ORDER BY time_s DESC LIMIT 1
claims:
- says: Spreading keeps one replica serving. The other is not evicted until 360 s, so for five minutes it has no
    replacement.
  holds: SELECT count(*) = 1 AND round(min(time_s)) = 360 AND (SELECT min(ready) = 1 FROM replicas WHERE time_s > 1)
    FROM evictions
- says: The replacement then waits for good, although node-a has room. Zone b still counts, and has no pods, so a second
    pod in zone a would break the constraint.
  holds: SELECT count(*) = 1 AND min(outcome = 'pending' AND detail = 'PodTopologySpread')
    FROM pods JOIN blocks USING (pod_id) WHERE replaces IS NOT NULL
exercise: Copy the lesson, and have two replicas ready again by 120 s. They must still start in different zones.
mayChange:
  objects: [Deployment/web spec.template.spec.tolerations, Deployment/web spec.template.spec.topologySpreadConstraints]
goal: SELECT ready = 2 AND time_s <= 120.01 AND (SELECT count(DISTINCT node) = 2 FROM pods WHERE scheduled_s < 1)
  FROM replicas ORDER BY time_s DESC LIMIT 1
solution: It takes two changes. A shorter toleration brings the eviction forward. With a nodeTaintsPolicy of Honor, the
  constraint leaves out the tainted node, and so its zone. ScheduleAnyway would do too.
commands:
- podsim lesson zone-outage --copy my-lesson
- >-
  sed -i 's/tolerationSeconds: 300/tolerationSeconds: 30/' my-lesson/scenario.yaml
- >-
  sed -i 's/maxSkew: 1/&\n        nodeTaintsPolicy: Honor/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
