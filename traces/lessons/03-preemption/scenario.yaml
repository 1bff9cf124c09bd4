# Two nodes that fill up with pods of three priorities, and then a pod that outranks them all.
kind: Node
metadata: {name: node, annotations: {podsim/count: "2"}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: PriorityClass
metadata: {name: spare}
value: 1
---
kind: PriorityClass
metadata: {name: low}
value: 10
---
kind: PriorityClass
metadata: {name: normal}
value: 100
---
kind: PriorityClass
metadata: {name: top}
value: 1000
preemptionPolicy: PreemptLowerPriority
---
kind: Pod
metadata: {name: scratch, annotations: {podsim/at: 0s, podsim/duration: 90s}}
spec: {priorityClassName: spare, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata: {name: backup, annotations: {podsim/at: 5s, podsim/duration: 60s}}
spec: {priorityClassName: low, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata: {name: report, annotations: {podsim/at: 10s, podsim/duration: 90s}}
spec: {priorityClassName: normal, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata: {name: index, annotations: {podsim/at: 15s, podsim/duration: 60s}}
spec: {priorityClassName: low, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
# This pod needs a whole node.
kind: Pod
metadata: {name: urgent, annotations: {podsim/at: 30s, podsim/duration: 30s}}
spec: {priorityClassName: top, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
