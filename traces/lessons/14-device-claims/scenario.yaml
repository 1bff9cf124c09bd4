# One node with two GPUs of different sizes, and two pods that each claim one.
kind: Node
metadata: {name: node-0}
status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
---
# A driver lists its devices in a ResourceSlice.
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-0-gpus}
spec:
  driver: gpu.example.com
  nodeName: node-0
  pool: {name: node-0, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
  - {name: gpu-1, capacity: {memory: {value: 16Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec:
  selectors:
  - cel: {expression: device.driver == "gpu.example.com"}
---
# A template gives each pod that names it a claim of its own.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: notebook-gpu}
spec:
  spec:
    devices:
      requests:
      - name: card
        exactly:
          deviceClassName: gpu
          selectors:
          - cel: {expression: 'device.capacity["gpu.example.com"].memory.compareTo(quantity("16Gi")) >= 0'}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: train-gpu}
spec:
  spec:
    devices:
      requests:
      - name: card
        exactly:
          deviceClassName: gpu
          selectors:
          - cel: {expression: 'device.capacity["gpu.example.com"].memory.compareTo(quantity("40Gi")) >= 0'}
---
kind: Pod
metadata: {name: notebook, annotations: {podsim/at: 0s, podsim/duration: 90s}}
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: notebook-gpu}]
  containers: [{name: main, resources: {requests: {cpu: 2}, claims: [{name: gpu}]}}]
---
kind: Pod
metadata: {name: train, annotations: {podsim/at: 20s, podsim/duration: 60s}}
spec:
  priority: 1000
  resourceClaims: [{name: gpu, resourceClaimTemplateName: train-gpu}]
  containers: [{name: main, resources: {requests: {cpu: 2}, claims: [{name: gpu}]}}]
