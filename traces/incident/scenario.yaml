# The pods of a custom scheduler stay Pending although the cluster has room.  Other pods are not affected.
#
#   podsim replay scenario.yaml -p policy.yaml --until 3m -o results.db     six pods are never placed
#   podsim explain results.db default/biz-app                               the cause is a stale cache
#
# With any one of these options, the pods are placed:
#
#   --set cures.invalidate=true    --set cures.resync=30s    --set cures.fallback=true    -p default
apiVersion: v1
kind: Node
metadata:
  name: biz
  labels: {tier: biz}
  annotations: {podsim/count: "2"}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
---
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: spare
    labels: {tier: spare}
    annotations: {podsim/count: "4"}
  status: &size
    allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
# For the peak load, an operator relabels two of the spare nodes for the business tier.
- apiVersion: v1
  kind: Node
  metadata:
    name: spare
    labels: {tier: biz}
    annotations: {podsim/count: "2", podsim/at: 20s}
  status: *size
---
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: biz-app}
  spec: &app
    replicas: 6
    selector:
      matchLabels: {app: biz-app}
    template:
      metadata:
        labels: {app: biz-app}
      spec:
        schedulerName: custom-scheduler
        # This is only a preference, so every node is feasible.  Only the score distinguishes the tiers.
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: tier, operator: In, values: [biz]}]
        containers: &containers
        - name: main
          image: app:1
          resources:
            requests: {cpu: "2", memory: 4Gi}
# The peak load.  The two original business nodes hold only eight pods.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: biz-app
    annotations: {podsim/at: 10s}
  spec:
    <<: *app
    replicas: 14
# The default scheduler places an identical pod at once, which points to the custom scheduler as the cause.
- apiVersion: v1
  kind: Pod
  metadata:
    name: test-default
    annotations: {podsim/at: 40s}
  spec:
    nodeSelector: {tier: biz}
    containers: *containers
