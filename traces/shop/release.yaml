# A new release of the Deployment api in cluster.yaml, which asks for more CPU.
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      nodeSelector: {node-pool: general}
      containers:
      - name: api
        image: shop/api:2
        resources: {requests: {cpu: "2", memory: 3Gi}}
