title: The autoscalers' delay
policy: autoscale
until: 600s
story:
- A HorizontalPodAutoscaler looks at the load every 15 s. This one adds replicas to web, so that each uses at most half
  of the CPU that it requests. A pod of web is ready 40 s after it starts.
- Cluster Autoscaler does not look at the load. About every 10 s it looks for pods that fit on no node, and asks for
  nodes for them. A node takes 3 minutes to boot.
question: How long does it take two autoscalers to answer a rise in load?
predict: How many minutes after the load rises is a third replica of web ready? Round to a whole number.
answer: SELECT round((min(time_s) - 290) / 60) FROM replicas WHERE name = 'web' AND ready >= 3
claims:
- says: The pod autoscaler is quick. It adds the third replica 10 s after the load rises, but that pod fits nowhere.
  holds: SELECT round(created_s) = 300 AND cause = 'shortage' FROM pods JOIN blocks USING (pod_id) WHERE owner = 'web'
- says: The delays add up, because each step starts only when the one before has ended. The node is asked for after the
    pod exists, and the pod starts after the node has booted. Two replicas carry the load for four minutes.
  holds: SELECT launched_s > p.created_s AND round(n.ready_s - launched_s) = 180 AND started_s >= n.ready_s
    AND round((p.ready_s - 290) / 60) = 4 FROM pods p JOIN nodes n ON n.name = node WHERE p.created_s > 1
- says: Without Cluster Autoscaler, the third replica stays Pending.
  policy: default
  holds: SELECT sum(outcome = 'pending') = 1 FROM pods WHERE owner = 'web'
exercise: Copy the lesson, and have the third replica ready within a minute of the rise. The Deployment spare does no
  work, and has a low priority. What does your answer cost?
mayChange:
  objects: [Deployment/spare]
goal: SELECT min(time_s) <= 350 FROM replicas WHERE name = 'web' AND ready >= 3
solution: A placeholder pod makes Cluster Autoscaler add a node in advance. The new replica finds room there, or evicts
  the placeholder. The price is a node that is idle until then.
commands:
- podsim lesson autoscaler-delay --copy my-lesson
- >-
  sed -i 's/replicas: 0/replicas: 1/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
