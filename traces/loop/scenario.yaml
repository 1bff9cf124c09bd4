# Pods on four large spot nodes, and two small on-demand nodes that join later.
#   podsim replay scenario.yaml -p custom-priority                  evicted pods go back to spot, for ever
#   podsim replay scenario.yaml -p custom-priority,scheduler.yaml   each pod moves once
# The default scheduler prefers the emptiest node, and a large spot node is emptier than a small on-demand one.
apiVersion: v1
kind: Node
metadata:
  name: spot
  labels: {node-pool: spot}
  annotations: {podsim/count: "4"}
status:
  allocatable: {cpu: "32", memory: 128Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: on-demand
  labels: {node-pool: on-demand}
  annotations: {podsim/count: "2", podsim/at: 30s}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: web
        resources:
          requests: {cpu: "1500m", memory: 6Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: api
        image: api
        resources:
          requests: {cpu: "1500m", memory: 6Gi}
