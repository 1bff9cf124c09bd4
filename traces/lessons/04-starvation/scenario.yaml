# One node that runs one pod at a time, a stream of important pods, and one unimportant pod.
kind: Node
metadata: {name: node-0}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: PriorityClass
metadata: {name: low}
value: 10
---
kind: PriorityClass
metadata: {name: high}
value: 100
---
kind: Pod
metadata: {name: rush-1, annotations: {podsim/at: 0s, podsim/duration: 30s}}
spec: {priorityClassName: high, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
kind: Pod
metadata: {name: thesis, annotations: {podsim/at: 5s, podsim/duration: 30s}}
spec: {priorityClassName: low, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
# Each of these pods arrives before the previous one has finished.
kind: Pod
metadata: {name: rush-2, annotations: {podsim/at: 25s, podsim/duration: 30s}}
spec: {priorityClassName: high, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
kind: Pod
metadata: {name: rush-3, annotations: {podsim/at: 50s, podsim/duration: 30s}}
spec: {priorityClassName: high, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
kind: Pod
metadata: {name: rush-4, annotations: {podsim/at: 75s, podsim/duration: 30s}}
spec: {priorityClassName: high, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
kind: Pod
metadata: {name: rush-5, annotations: {podsim/at: 100s, podsim/duration: 30s}}
spec: {priorityClassName: high, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
