# Two queues on one node of 4 CPUs.  Under fifo, b's job waits for a's to end.
apiVersion: v1
kind: Node
metadata: {name: node}
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 10}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: first, annotations: {podsim/queue: a, podsim/gang-minimum: "3"}}
spec:
  completions: 3
  parallelism: 3
  template:
    metadata: {annotations: {podsim/duration: 50s}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: second, annotations: {podsim/at: 1s, podsim/queue: b, podsim/gang-minimum: "2"}}
spec:
  completions: 2
  parallelism: 2
  template:
    metadata: {annotations: {podsim/duration: 50s}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
