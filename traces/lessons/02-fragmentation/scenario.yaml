# Twelve CPUs, on three nodes. Three small pods come first, and then a larger one.
kind: Node
metadata: {name: node, annotations: {podsim/count: "3"}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
# podsim/duration counts from when the pod starts.
kind: Pod
metadata: {name: first, annotations: {podsim/at: 0s, podsim/duration: 100s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata: {name: second, annotations: {podsim/at: 10s, podsim/duration: 60s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata: {name: third, annotations: {podsim/at: 20s, podsim/duration: 90s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
# Half of the cluster is free when this pod arrives.
kind: Pod
metadata: {name: large, annotations: {podsim/at: 30s, podsim/duration: 50s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}
