# Eight CPUs, and two teams that each want all of them at the same instant.
kind: Node
metadata: {name: node-0}
status: {allocatable: {cpu: 8, memory: 16Gi, pods: 110}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: ads}
spec: {weight: 3}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: lab}
spec: {weight: 1}
---
# Each pod of these Jobs can start without the others.
kind: Job
metadata: {name: ads, annotations: {podsim/queue: ads, podsim/duration: 60s}}
spec:
  completions: 12
  parallelism: 12
  template:
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
---
kind: Job
metadata: {name: lab, annotations: {podsim/queue: lab, podsim/duration: 60s}}
spec:
  completions: 12
  parallelism: 12
  template:
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
