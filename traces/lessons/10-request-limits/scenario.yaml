# Plenty of room, and twelve pods that arrive together.
kind: Node
metadata: {name: node, annotations: {podsim/count: "2"}}
status: {allocatable: {cpu: 8, memory: 16Gi, pods: 110}}
---
kind: Pod
metadata: {name: task, annotations: {podsim/at: 0s, podsim/count: "12"}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
