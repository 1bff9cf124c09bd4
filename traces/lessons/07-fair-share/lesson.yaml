title: Fair share
policy: gang
story:
- Each team submits to a queue of its own. Volcano divides the cluster among the queues in proportion to their weights,
  but gives no queue more than it asks for. Whatever one queue does not need is divided among the others.
- Here the queue ads has weight 3, and the queue lab has weight 1.
question: How do two teams share a cluster that either could fill?
predict: How many of lab's pods start at 0 s?
answer: SELECT sum(scheduled_s < 1) FROM pods WHERE job = 'lab'
claims:
- says: While both queues have work waiting, ads runs six pods and lab two, in proportion to their weights.
  holds: SELECT sum(job = 'ads') = 12 AND sum(job = 'lab') = 4 AND sum(job = 'lab' AND scheduled_s < 1) = 2
    FROM pods WHERE scheduled_s < 100
- says: A queue's share grows when other queues are idle. Once ads has finished, lab gets all eight CPUs.
  holds: SELECT sum(job = 'lab') = 8 AND count(*) = 8 FROM pods WHERE round(scheduled_s) = 120
- says: The shares decide who waits, not how long all the work takes. The last job finishes at 180 s.
  holds: SELECT round(max(finished_s)) = 180 FROM jobs
- says: The last job also finishes at 180 s under kube-scheduler, which has no queues for teams.
  policy: default
  holds: SELECT round(max(finished_s)) = 180 FROM jobs
exercise: The job lab must finish by 120 s. Find a weight for --set queues.lab.weight=N that meets this deadline, and
  still lets ads start two pods at 0 s.
mayChange: {settings: [queues.lab.weight]}
goal: SELECT finished_s < 120.1 AND (SELECT sum(job = 'ads' AND scheduled_s < 1) >= 2 FROM pods)
  FROM jobs WHERE name = 'lab'
solution: To run its twelve pods in two rounds, lab needs six of the eight CPUs. It therefore needs three times the
  weight of ads.
commands:
- podsim lesson fair-share --set queues.lab.weight=9 --check
