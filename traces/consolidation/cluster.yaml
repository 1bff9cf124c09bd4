# A made-up snapshot of a cluster that has outgrown its load: nine nodes of one NodePool, about a third full.
# The prices in instance-types.csv are made up too.  To see what Karpenter would save, and what that disturbs:
#
#   podsim replay cluster.yaml -p karpenter --instance-types instance-types.csv
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general, uid: u100, resourceVersion: "100", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  template:
    spec:
      requirements:
      - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
      expireAfter: 720h
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 1m
    budgets: [{nodes: 20%}]
  limits: {cpu: "120"}
---
apiVersion: v1
kind: Node
metadata: {name: general-a1, uid: u101, resourceVersion: "101", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-a1,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-b1, uid: u102, resourceVersion: "102", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-b1,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-c1, uid: u103, resourceVersion: "103", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-c1,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-a2, uid: u104, resourceVersion: "104", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-a2,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-b2, uid: u105, resourceVersion: "105", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-b2,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-c2, uid: u106, resourceVersion: "106", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-c2,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-a3, uid: u107, resourceVersion: "107", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-a3,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-b3, uid: u108, resourceVersion: "108", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-b3,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: v1
kind: Node
metadata: {name: general-c3, uid: u109, resourceVersion: "109", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, kubernetes.io/hostname: general-c3,
    node.kubernetes.io/instance-type: general-8, topology.kubernetes.io/zone: c}}
status: {allocatable: {cpu: 7900m, memory: 30Gi, pods: "58"}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web, namespace: shop, uid: u110, resourceVersion: "110", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  replicas: 9
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
      whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-0, namespace: shop, uid: u111, resourceVersion: "111", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-a1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-1, namespace: shop, uid: u112, resourceVersion: "112", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-b1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-2, namespace: shop, uid: u113, resourceVersion: "113", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-c1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-3, namespace: shop, uid: u114, resourceVersion: "114", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-a2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-4, namespace: shop, uid: u115, resourceVersion: "115", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-b2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-5, namespace: shop, uid: u116, resourceVersion: "116", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-c2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-6, namespace: shop, uid: u117, resourceVersion: "117", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-a3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-7, namespace: shop, uid: u118, resourceVersion: "118", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-b3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-8, namespace: shop, uid: u119, resourceVersion: "119", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u110, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], nodeName: general-c3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: api, namespace: shop, uid: u120, resourceVersion: "120", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  replicas: 6
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-0, namespace: shop, uid: u121, resourceVersion: "121", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-a1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-1, namespace: shop, uid: u122, resourceVersion: "122", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-b1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-2, namespace: shop, uid: u123, resourceVersion: "123", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-c1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-3, namespace: shop, uid: u124, resourceVersion: "124", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-a2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-4, namespace: shop, uid: u125, resourceVersion: "125", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-b2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: api-5, namespace: shop, uid: u126, resourceVersion: "126", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: api}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: u120, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 2Gi}}}], nodeName: general-c2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: worker, namespace: shop, uid: u127, resourceVersion: "127", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  replicas: 5
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-0, namespace: shop, uid: u128, resourceVersion: "128", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: u127, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}], nodeName: general-a3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-1, namespace: shop, uid: u129, resourceVersion: "129", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: u127, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}], nodeName: general-b3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-2, namespace: shop, uid: u130, resourceVersion: "130", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: u127, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}], nodeName: general-c3}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-3, namespace: shop, uid: u131, resourceVersion: "131", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: u127, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}], nodeName: general-a1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-4, namespace: shop, uid: u132, resourceVersion: "132", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: worker}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker, uid: u127, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 3Gi}}}], nodeName: general-b1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: cache, namespace: shop, uid: u133, resourceVersion: "133", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  replicas: 2
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 6Gi}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: cache-0, namespace: shop, uid: u134, resourceVersion: "134", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: cache}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cache, uid: u133, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 6Gi}}}], nodeName: general-c1}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: cache-1, namespace: shop, uid: u135, resourceVersion: "135", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: cache}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cache, uid: u133, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: 500m, memory: 6Gi}}}], nodeName: general-a2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: ledger, namespace: shop, uid: u136, resourceVersion: "136", creationTimestamp: "2026-02-20T09:00:00Z"}
spec:
  replicas: 1
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}, annotations: {karpenter.sh/do-not-disrupt: "true"}}
    spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 4Gi}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: ledger-0, namespace: shop, uid: u137, resourceVersion: "137", creationTimestamp: "2026-02-20T09:00:00Z",
  labels: {app: ledger}, annotations: {karpenter.sh/do-not-disrupt: "true"}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: ledger, uid: u136, controller: true}]}
spec: {containers: [{name: main, resources: {requests: {cpu: "1", memory: 4Gi}}}], nodeName: general-b2}
status: {phase: Running, startTime: "2026-02-20T09:00:00Z", conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop, uid: u138, resourceVersion: "138", creationTimestamp: "2026-02-20T09:00:00Z"}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
