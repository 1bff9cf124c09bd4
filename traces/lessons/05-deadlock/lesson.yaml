title: Gang deadlock
until: 150s
story:
- The pods of a training run or an MPI job are a gang. They do no work until all of them are running.
- kube-scheduler does not know about gangs. It places each pod as the pod arrives, and the pod keeps its room until it
  finishes.
question: What goes wrong when a gang's pods are placed one by one?
predict: How many of the six pods finish?
answer: SELECT sum(outcome = 'succeeded') FROM pods
claims:
- says: Each gang gets two of the four places, and needs a third place that the other gang will never give up.
  holds: SELECT count(node) = 4 AND sum(name LIKE 'train%' AND node IS NOT NULL) = 2
    AND (SELECT value FROM summary WHERE metric = 'gangs.deadlocked') = 2 FROM pods
- says: The cluster looks fully used, but does no work at all.
  holds: SELECT max(requested / allocatable) > 0.999 AND NOT EXISTS (SELECT 1 FROM pods WHERE outcome = 'succeeded')
    FROM utilisation WHERE resource = 'cpu'
- says: A scheduler that places a gang whole or not at all never fills the cluster, and yet finishes both gangs by 140
    s.
  policy: gang
  holds: SELECT sum(outcome = 'succeeded') = 6 AND round(max(ended_s)) = 140
    AND (SELECT max(requested / allocatable) < 0.76 FROM utilisation WHERE resource = 'cpu') FROM pods
exercise: Make both gangs finish on these nodes, by choosing a policy with -p. Then use --step to see how that policy
  does it.
mayChange: {policy: true}
goal: SELECT sum(outcome = 'succeeded') = 6 AND (SELECT value FROM summary WHERE metric = 'gangs') = 2
  AND (SELECT max(allocatable) <= 8.001 FROM utilisation WHERE resource = 'cpu') FROM pods
solution: The policies gang (Volcano) and coscheduling both wait until the whole gang has room before they bind any of
  its pods.
commands:
- podsim lesson deadlock -p gang --check
- podsim lesson deadlock -p coscheduling --check
