# Room for four pods, and two gangs of three whose pods arrive alternately.
kind: Node
metadata: {name: node, annotations: {podsim/count: "2"}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
# A gang does no work until its minMember pods are running together.
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: train}
spec: {minMember: 3}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: tune}
spec: {minMember: 3}
---
kind: Pod
metadata:
  name: train-1
  annotations: {podsim/at: 0s, podsim/duration: 60s, scheduling.k8s.io/group-name: train}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata:
  name: tune-1
  annotations: {podsim/at: 5s, podsim/duration: 60s, scheduling.k8s.io/group-name: tune}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata:
  name: train-2
  annotations: {podsim/at: 10s, podsim/duration: 60s, scheduling.k8s.io/group-name: train}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata:
  name: tune-2
  annotations: {podsim/at: 15s, podsim/duration: 60s, scheduling.k8s.io/group-name: tune}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata:
  name: train-3
  annotations: {podsim/at: 20s, podsim/duration: 60s, scheduling.k8s.io/group-name: train}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
---
kind: Pod
metadata:
  name: tune-3
  annotations: {podsim/at: 25s, podsim/duration: 60s, scheduling.k8s.io/group-name: tune}
spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}
