# One node in each of two zones, and a service of two replicas.
kind: Node
metadata: {name: node-a, labels: {topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Node
metadata: {name: node-b, labels: {topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, resources: {requests: {cpu: 1}}}]
      # The API server gives this toleration to every pod that has none for the taint.
      tolerations:
      - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
      topologySpreadConstraints:
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {matchLabels: {app: web}}
---
# Zone b loses power. Its Node stays, and Kubernetes taints it once it has been silent for long enough.
kind: Node
metadata: {name: node-b, labels: {topology.kubernetes.io/zone: b}, annotations: {podsim/at: 60s}}
spec:
  taints:
  - {key: node.kubernetes.io/unreachable, effect: NoSchedule}
  - {key: node.kubernetes.io/unreachable, effect: NoExecute}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
