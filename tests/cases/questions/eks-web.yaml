apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 60
      initContainers:
      - {name: istio-proxy, image: istio, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
      containers:
      - name: web
        image: ecr/web:2
        readinessProbe: {httpGet: {path: /, port: 80}, initialDelaySeconds: 45}
        resources: {requests: {cpu: 1200m, memory: 2Gi}}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
