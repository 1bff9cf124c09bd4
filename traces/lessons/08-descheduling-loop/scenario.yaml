# Two nodes, a large pod and a small one. Both pods would fit on one node.
kind: Node
metadata: {name: node, annotations: {podsim/count: "2"}}
status: {allocatable: {cpu: 8, memory: 8Gi, pods: 110}}
---
kind: Pod
metadata: {name: db, annotations: {podsim/at: 5s}}
spec: {containers: [{name: main, resources: {requests: {cpu: 5, memory: 5Gi}}}]}
---
# When one of a Deployment's pods is evicted, the Deployment creates a replacement.
kind: Deployment
metadata: {name: web, annotations: {podsim/at: 10s}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
