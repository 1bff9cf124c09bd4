# Three equal nodes, node-0 to node-2, and four pods that arrive ten seconds apart.
# podsim/count makes copies of an object, and podsim/at says when it appears.
kind: Node
metadata: {name: node, annotations: {podsim/count: "3"}}
status: {allocatable: {cpu: 4, memory: 4Gi, pods: 110}}
---
# The scheduler sees only what a pod requests. With no podsim/duration, a pod runs for ever.
kind: Pod
metadata: {name: api, annotations: {podsim/at: 0s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 2, memory: 2Gi}}}]}
---
kind: Pod
metadata: {name: web, annotations: {podsim/at: 10s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
---
kind: Pod
metadata: {name: cache, annotations: {podsim/at: 20s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
---
kind: Pod
metadata: {name: mail, annotations: {podsim/at: 30s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
