# One node, and five jobs of one pod each.
# podsim/estimate is the run time that the job's owner declares. The scheduler never sees podsim/duration.
kind: Node
metadata: {name: node-0}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Pod
metadata: {name: long, annotations: {podsim/at: 0s, podsim/duration: 60s, podsim/estimate: 60s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}
---
# This job needs the whole node.
kind: Pod
metadata: {name: wide, annotations: {podsim/at: 5s, podsim/duration: 30s, podsim/estimate: 30s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
kind: Pod
metadata: {name: slow, annotations: {podsim/at: 10s, podsim/duration: 80s, podsim/estimate: 80s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
---
kind: Pod
metadata: {name: wary, annotations: {podsim/at: 15s, podsim/duration: 10s, podsim/estimate: 300s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
---
kind: Pod
metadata: {name: quick, annotations: {podsim/at: 20s, podsim/duration: 20s, podsim/estimate: 25s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
