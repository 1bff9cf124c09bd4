# Two nodes, a service of three replicas, and its budget. podsim/drain says when a node is cordoned and drained.
kind: Node
metadata: {name: node-0, annotations: {podsim/drain: 60s}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Node
metadata: {name: node-1}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}, annotations: {podsim/ready-delay: 18s}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}
---
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  minAvailable: 3
  selector: {matchLabels: {app: shop}}
