# What the recording `autoscaling` began with.  Replay it with usage.csv.
---
apiVersion: v1
kind: Node
metadata:
  name: node
  labels: {node-pool: large}
  annotations: {podsim/count: '5'}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-small
  labels: {node-pool: small}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plain}
spec:
  replicas: 2
  selector:
    matchLabels: {app: plain}
  template:
    metadata:
      labels: {app: plain}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: plain
  annotations: {podsim/at: 2s}
spec:
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 68, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: plain}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: eager}
spec:
  replicas: 2
  selector:
    matchLabels: {app: eager}
  template:
    metadata:
      labels: {app: eager}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: eager
  annotations: {podsim/at: 2.1s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 62, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: eager}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: steady}
spec:
  replicas: 8
  selector:
    matchLabels: {app: steady}
  template:
    metadata:
      labels: {app: steady}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: steady
  annotations: {podsim/at: 2.2s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 73, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: steady}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: damped}
spec:
  replicas: 6
  selector:
    matchLabels: {app: damped}
  template:
    metadata:
      labels: {app: damped}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: damped
  annotations: {podsim/at: 2.3s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 40
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 20
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageValue: 330m, type: AverageValue}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: damped}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stepped}
spec:
  replicas: 2
  selector:
    matchLabels: {app: stepped}
  template:
    metadata:
      labels: {app: stepped}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: stepped
  annotations: {podsim/at: 2.4s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 25, type: Pods, value: 5}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
    scaleUp:
      policies:
      - {periodSeconds: 10, type: Pods, value: 5}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 64, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: stepped}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cautious}
spec:
  replicas: 2
  selector:
    matchLabels: {app: cautious}
  template:
    metadata:
      labels: {app: cautious}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cautious
  annotations: {podsim/at: 2.5s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 10, type: Percent, value: 20}
      - {periodSeconds: 10, type: Pods, value: 2}
      selectPolicy: Max
      stabilizationWindowSeconds: 20
    scaleUp:
      policies:
      - {periodSeconds: 10, type: Percent, value: 62}
      - {periodSeconds: 25, type: Pods, value: 7}
      selectPolicy: Min
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 51, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cautious}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: capped}
spec:
  replicas: 4
  selector:
    matchLabels: {app: capped}
  template:
    metadata:
      labels: {app: capped}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: capped
  annotations: {podsim/at: 2.6s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 20
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 10
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 80, type: Utilization}
    type: Resource
  minReplicas: 4
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: capped}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ratchet}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ratchet}
  template:
    metadata:
      labels: {app: ratchet}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ratchet
  annotations: {podsim/at: 2.7s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Disabled
      stabilizationWindowSeconds: 0
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 88, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ratchet}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: slow}
spec:
  replicas: 2
  selector:
    matchLabels: {app: slow}
  template:
    metadata:
      labels: {app: slow}
      annotations: {podsim/ready-delay: 24s}
    spec:
      nodeSelector: {node-pool: large}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: slow
  annotations: {podsim/at: 2.8s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 20
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 79, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: slow}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crowded}
spec:
  replicas: 2
  selector:
    matchLabels: {app: crowded}
  template:
    metadata:
      labels: {app: crowded}
    spec:
      nodeSelector: {node-pool: small}
      containers:
      - name: main
        image: app:1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: crowded
  annotations: {podsim/at: 2.9s}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 20
    scaleUp:
      policies:
      - {periodSeconds: 15, type: Pods, value: 4}
      - {periodSeconds: 15, type: Percent, value: 100}
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 30
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 50, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: crowded}
