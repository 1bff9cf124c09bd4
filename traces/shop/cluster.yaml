# A made-up snapshot of a small shop: nine nodes in three zones, and six workloads.  Ask it the three questions:
#
#   podsim fit cluster.yaml -f release.yaml
#   podsim survive cluster.yaml
#   podsim replay cluster.yaml --upgrade general
---
apiVersion: v1
kind: Node
metadata: {name: general-1, uid: u1, resourceVersion: "1", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-1, topology.kubernetes.io/zone: zone-a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: general-2, uid: u2, resourceVersion: "2", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-2, topology.kubernetes.io/zone: zone-b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: general-3, uid: u3, resourceVersion: "3", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-3, topology.kubernetes.io/zone: zone-c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: general-4, uid: u4, resourceVersion: "4", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-4, topology.kubernetes.io/zone: zone-a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: general-5, uid: u5, resourceVersion: "5", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-5, topology.kubernetes.io/zone: zone-b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: general-6, uid: u6, resourceVersion: "6", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: general, kubernetes.io/hostname: general-6, topology.kubernetes.io/zone: zone-c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: data-1, uid: u7, resourceVersion: "7", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: data, kubernetes.io/hostname: data-1, topology.kubernetes.io/zone: zone-a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: data-2, uid: u8, resourceVersion: "8", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: data, kubernetes.io/hostname: data-2, topology.kubernetes.io/zone: zone-b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: data-3, uid: u9, resourceVersion: "9", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {node-pool: data, kubernetes.io/hostname: data-3, topology.kubernetes.io/zone: zone-c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}, nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: u10, resourceVersion: "10", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 6, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-6d4f, namespace: shop, uid: u11, resourceVersion: "11", creationTimestamp: "2026-03-02T09:00:00Z",
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u10, controller: true}]}
spec: {replicas: 6, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-bb, namespace: shop, uid: u12, resourceVersion: "12", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-1, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-cc, namespace: shop, uid: u13, resourceVersion: "13", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-2, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-dd, namespace: shop, uid: u14, resourceVersion: "14", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-3, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-ff, namespace: shop, uid: u15, resourceVersion: "15", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-4, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-gg, namespace: shop, uid: u16, resourceVersion: "16", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-5, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6d4f-hh, namespace: shop, uid: u17, resourceVersion: "17", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, uid: u11, controller: true}]}
spec: {nodeName: general-6, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: web, image: "shop/web:1", resources: {requests: {cpu: 1, memory: 1Gi}}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
    labelSelector: {matchLabels: {app: web}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:12Z"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, uid: u18, resourceVersion: "18", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 6, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: api-6d4f, namespace: shop, uid: u19, resourceVersion: "19", creationTimestamp: "2026-03-02T09:00:00Z",
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api, uid: u18, controller: true}]}
spec: {replicas: 6, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-bb, namespace: shop, uid: u20, resourceVersion: "20", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-1, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-cc, namespace: shop, uid: u21, resourceVersion: "21", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-2, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-dd, namespace: shop, uid: u22, resourceVersion: "22", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-3, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-ff, namespace: shop, uid: u23, resourceVersion: "23", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-4, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-gg, namespace: shop, uid: u24, resourceVersion: "24", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-5, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-6d4f-hh, namespace: shop, uid: u25, resourceVersion: "25", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6d4f, uid: u19, controller: true}]}
spec: {nodeName: general-6, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: api, image: "shop/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:55Z"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop, uid: u26, resourceVersion: "26", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 4, selector: {matchLabels: {app: worker}}, template: {metadata: {labels: {app: worker}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: worker-6d4f, namespace: shop, uid: u27, resourceVersion: "27", creationTimestamp: "2026-03-02T09:00:00Z",
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: worker, uid: u26, controller: true}]}
spec: {replicas: 4, selector: {matchLabels: {app: worker}}, template: {metadata: {labels: {app: worker}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-6d4f-bb, namespace: shop, uid: u28, resourceVersion: "28", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-6d4f, uid: u27, controller: true}]}
spec: {nodeName: general-1, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:05Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-6d4f-cc, namespace: shop, uid: u29, resourceVersion: "29", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-6d4f, uid: u27, controller: true}]}
spec: {nodeName: general-2, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:05Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-6d4f-dd, namespace: shop, uid: u30, resourceVersion: "30", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-6d4f, uid: u27, controller: true}]}
spec: {nodeName: general-3, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:05Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-6d4f-ff, namespace: shop, uid: u31, resourceVersion: "31", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-6d4f, uid: u27, controller: true}]}
spec: {nodeName: general-4, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: worker, image: "shop/worker:1", resources: {requests: {cpu: 1, memory: 2Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:05Z"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop, uid: u32, resourceVersion: "32", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 2, selector: {matchLabels: {app: search}}, template: {metadata: {labels: {app: search}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: search, image: "shop/search:1", resources: {requests: {cpu: 2, memory: 6Gi}}}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: search-6d4f, namespace: shop, uid: u33, resourceVersion: "33", creationTimestamp: "2026-03-02T09:00:00Z",
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: search, uid: u32, controller: true}]}
spec: {replicas: 2, selector: {matchLabels: {app: search}}, template: {metadata: {labels: {app: search}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: search, image: "shop/search:1", resources: {requests: {cpu: 2, memory: 6Gi}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: search-6d4f-bb, namespace: shop, uid: u34, resourceVersion: "34", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: search}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: search-6d4f, uid: u33, controller: true}]}
spec: {nodeName: general-5, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: search, image: "shop/search:1", resources: {requests: {cpu: 2, memory: 6Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:40Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: search-6d4f-cc, namespace: shop, uid: u35, resourceVersion: "35", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: search}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: search-6d4f, uid: u33, controller: true}]}
spec: {nodeName: general-6, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: search, image: "shop/search:1", resources: {requests: {cpu: 2, memory: 6Gi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:40Z"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: admin, namespace: shop, uid: u36, resourceVersion: "36", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 1, selector: {matchLabels: {app: admin}}, template: {metadata: {labels: {app: admin}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: admin, image: "shop/admin:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: admin-6d4f, namespace: shop, uid: u37, resourceVersion: "37", creationTimestamp: "2026-03-02T09:00:00Z",
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: admin, uid: u36, controller: true}]}
spec: {replicas: 1, selector: {matchLabels: {app: admin}}, template: {metadata: {labels: {app: admin}}, spec: {
  nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: admin, image: "shop/admin:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: admin-6d4f-bb, namespace: shop, uid: u38, resourceVersion: "38", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: admin}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: admin-6d4f, uid: u37, controller: true}]}
spec: {nodeName: general-1, nodeSelector: {node-pool: general}, terminationGracePeriodSeconds: 30,
  containers: [{name: admin, image: "shop/admin:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:20Z"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, uid: u39, resourceVersion: "39", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {replicas: 3, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {
  nodeSelector: {node-pool: data}, terminationGracePeriodSeconds: 30,
  containers: [{name: db, image: "shop/db:1", resources: {requests: {cpu: 4, memory: 16Gi}}}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop, uid: u40, resourceVersion: "40", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: db, statefulset.kubernetes.io/pod-name: db-0}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u39, controller: true}]}
spec: {nodeName: data-1, nodeSelector: {node-pool: data}, terminationGracePeriodSeconds: 30,
  containers: [{name: db, image: "shop/db:1", resources: {requests: {cpu: 4, memory: 16Gi}}}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:30Z"}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0, namespace: shop, uid: u41, resourceVersion: "41", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}, volumeName: disk-0}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-0, uid: u42, resourceVersion: "42", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 50Gi}, claimRef: {namespace: shop, name: data-db-0},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]}]}}}
status: {phase: Bound}
---
apiVersion: v1
kind: Pod
metadata: {name: db-1, namespace: shop, uid: u43, resourceVersion: "43", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: db, statefulset.kubernetes.io/pod-name: db-1}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u39, controller: true}]}
spec: {nodeName: data-2, nodeSelector: {node-pool: data}, terminationGracePeriodSeconds: 30,
  containers: [{name: db, image: "shop/db:1", resources: {requests: {cpu: 4, memory: 16Gi}}}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-1}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:30Z"}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-1, namespace: shop, uid: u44, resourceVersion: "44", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}, volumeName: disk-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-1, uid: u45, resourceVersion: "45", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 50Gi}, claimRef: {namespace: shop, name: data-db-1},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}]}]}}}
status: {phase: Bound}
---
apiVersion: v1
kind: Pod
metadata: {name: db-2, namespace: shop, uid: u46, resourceVersion: "46", creationTimestamp: "2026-03-02T09:00:00Z",
  labels: {app: db, statefulset.kubernetes.io/pod-name: db-2}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u39, controller: true}]}
spec: {nodeName: data-3, nodeSelector: {node-pool: data}, terminationGracePeriodSeconds: 30,
  containers: [{name: db, image: "shop/db:1", resources: {requests: {cpu: 4, memory: 16Gi}}}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-2}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z", conditions: [
  {type: PodScheduled, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"},
  {type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:30Z"}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-2, namespace: shop, uid: u47, resourceVersion: "47", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}, volumeName: disk-2}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-2, uid: u48, resourceVersion: "48", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 50Gi}, claimRef: {namespace: shop, name: data-db-2},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-c]}]}]}}}
status: {phase: Bound}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop, uid: u49, resourceVersion: "49", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: shop, uid: u50, resourceVersion: "50", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: api}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop, uid: u51, resourceVersion: "51", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: db}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: shop, uid: u52, resourceVersion: "52", creationTimestamp: "2026-03-02T09:00:00Z"}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, minReplicas: 4, maxReplicas: 12,
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}
