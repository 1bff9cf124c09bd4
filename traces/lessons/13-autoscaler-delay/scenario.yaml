# One node, which the two replicas of web fill. usage.csv has the load on web.
kind: Node
metadata: {name: node-0, labels: {pool: main}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {podsim/ready-delay: 40s}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: HorizontalPodAutoscaler
apiVersion: autoscaling/v2
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 6
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
---
# Any other pod may evict a pod of this class. Cluster Autoscaler still adds nodes for it.
kind: PriorityClass
metadata: {name: placeholder}
value: -1
---
kind: Deployment
metadata: {name: spare}
spec:
  replicas: 0
  selector: {matchLabels: {app: spare}}
  template:
    metadata: {labels: {app: spare}}
    spec: {priorityClassName: placeholder, containers: [{name: pause, resources: {requests: {cpu: 2}}}]}
