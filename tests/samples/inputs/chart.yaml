# Source: chart/templates/all.yaml
---
---
{kind: ConfigMap, metadata: {name: settings}, data: {a: b}}
---
items:
- {metadata: {name: n, labels: {sandbox: "yes"}}, status: {allocatable: {cpu: 4, memory: 8Gi, pods: 99}}}
kind: NodeList
---
{kind: LimitRange, metadata: {name: defaults}, spec: {limits: [{type: Container, default: {cpu: 2}, defaultRequest: {cpu: 1}}]}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: kata}
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {sandbox: "yes"}}
---
kind: Pod
metadata: {name: p, labels: {app: a, app: a}}
spec:
  runtimeClassName: kata
  containers:
  - &main {name: a}
  - {<<: *main, name: b, resources: {limits: {cpu: 0.5}}}
---
kind: CronJob
metadata: {name: tidy, annotations: {podsim/until: 1h}}
spec:
  schedule: "*/20 * * * *"
  jobTemplate:
    spec: {template: {metadata: {annotations: {podsim/duration: 1m}}, spec: {containers: [{name: c}]}}}
