# The smallest audit policy that gives podsim a full trace.  It logs no reads and no Secrets.
# Give it to kube-apiserver with --audit-policy-file, and name the log with --audit-log-path.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
omitManagedFields: true
rules:
# These are the most frequent requests, and podsim does not need their responses.
- level: Request
  verbs: [create, update, patch]
  resources:
  - group: ""
    resources: [pods/binding, pods/status, pods/eviction, nodes/status]
- level: RequestResponse
  verbs: [create, update, patch, delete, deletecollection]
  resources:
  - group: ""
    resources: [pods, pods/resize, nodes, namespaces, services, persistentvolumes, persistentvolumeclaims,
      resourcequotas, limitranges, replicationcontrollers, replicationcontrollers/scale]
  - group: apps
    resources: [deployments, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale,
      daemonsets]
  - group: batch
    resources: [jobs, jobs/status, cronjobs]
  - group: storage.k8s.io
    resources: [storageclasses, csinodes, csidrivers]
  - group: resource.k8s.io
    resources: [deviceclasses, devicetaintrules, resourceslices, resourceclaimtemplates, resourceclaims,
      resourceclaims/status]
  - group: autoscaling
    resources: [horizontalpodautoscalers]
  - group: karpenter.sh
    resources: [nodepools, nodeclaims]
  - group: policy
  - group: scheduling.k8s.io
  - group: batch.volcano.sh
  - group: scheduling.volcano.sh
  - group: topology.volcano.sh
  - group: scheduling.x-k8s.io
  - group: kueue.x-k8s.io
  - group: jobset.x-k8s.io
  - group: leaderworkerset.x-k8s.io
  - group: kubeflow.org
  - group: trainer.kubeflow.org
  - group: ray.io
  - group: sparkoperator.k8s.io
  - group: apps.openshift.io
  - group: argoproj.io
    resources: [rollouts, rollouts/scale]
