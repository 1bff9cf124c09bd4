# KubeRay's RayCluster: one head, and a role for each worker group.
kind: WorkloadKind
metadata: {name: ray-cluster}
spec:
  group: ray.io
  kinds: [RayCluster]
  definitions:
    head: $.spec.headGroupSpec.template
    autoscaler:
      spec:
        containers:
        - name: autoscaler
          image: {$first: [$.spec.autoscalerOptions.image, $head.spec.containers.0.image]}
          resources: {$first: [$.spec.autoscalerOptions.resources, {limits: {cpu: 500m, memory: 512Mi}}]}
    waitForHead:
      spec:
        initContainers:
        - name: wait-gcs-ready
          image: $group.template.spec.containers.0.image
          resources: {limits: {cpu: 200m, memory: 256Mi}}
    replicas: {$min: [{$max: [0, $group.replicas, $group.minReplicas]}, $group.maxReplicas]}
  pods:
    gang: true
    suspend: $.spec.suspend
    managedBy: {$if: [{$not: {$is: [$.spec.managedBy, ray.io/kuberay-operator]}}, $.spec.managedBy]}
    queue: $.metadata.labels[volcano.sh/queue-name]
    elastic: $.spec.enableInTreeAutoscaling
    roles:
    - name: headgroup
      serves: true
      podName: "{name}-head"
      generateName: true
      labels: &labels
        ray.io/is-ray-node: "yes"
        ray.io/cluster: "{name}"
        ray.io/group: "{role}"
        ray.io/node-type: head
        ray.io/identifier: "{name}-head"
        app.kubernetes.io/created-by: kuberay-operator
      template: {$merge: [$head, {$if: [$.spec.enableInTreeAutoscaling, $autoscaler]}]}
    - $each:
      - group
      - $.spec.workerGroupSpecs
      - name: $group.groupName
        replicas: {$if: [$group.suspend, 0, $replicas]}
        parallelism: $group.numOfHosts
        serves: true
        podName: "{name}-{role}-worker"
        generateName: true
        labels: {<<: *labels, ray.io/node-type: worker, ray.io/identifier: "{name}-worker"}
        template: {$merge: [$group.template, $waitForHead]}
---
# RayService: the RayCluster that it keeps.
kind: WorkloadKind
metadata: {name: ray-service}
spec:
  group: ray.io
  kinds: [RayService]
  pods:
    $merge:
    - $podsOf: [RayCluster, {metadata: $.metadata, spec: $.spec.rayClusterConfig}]
    - children: [RayCluster.ray.io]
      suspend: $.spec.suspend
      managedBy: {$if: [{$not: {$is: [$.spec.managedBy, ray.io/kuberay-operator]}}, $.spec.managedBy]}
---
# RayJob: a RayCluster, unless it selects one, and a pod that submits the job once the cluster is ready.
# In the modes without that pod, the job's run time is given to the head.
kind: WorkloadKind
metadata: {name: ray-job}
spec:
  group: ray.io
  kinds: [RayJob]
  definitions:
    cluster:
      $if:
      - $not: $.spec.clusterSelector
      - $podsOf: [RayCluster, {metadata: $.metadata, spec: $.spec.rayClusterSpec}]
    mode: {$first: [$.spec.submissionMode, K8sJobMode]}
    submitter:
      spec:
        containers:
        - name: ray-job-submitter
          image: $.spec.rayClusterSpec.headGroupSpec.template.spec.containers.0.image
          resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: 1, memory: 1Gi}}
    submitterRole:
      name: submitter
      endsJob: true
      dependsOn: {$each: [role, $cluster.roles, {name: $role.name}]}
      backoffLimit: {$first: [$.spec.submitterConfig.backoffLimit, 2]}
      podName: "{name}"
      generateName: true
      labels: {job-name: "{name}", batch.kubernetes.io/job-name: "{name}"}
      template: {$first: [$.spec.submitterPodTemplate, $submitter]}
    headRole:
      name: headgroup
      endsJob: true
      template: {$if: [{$is: [$mode, SidecarMode]}, $submitter]}
  pods:
    $merge:
    - $cluster
    - job: true
      children: [RayCluster.ray.io, Job]
      suspend: $.spec.suspend
      managedBy: {$if: [{$not: {$is: [$.spec.managedBy, ray.io/kuberay-operator]}}, $.spec.managedBy]}
      activeDeadlineSeconds: $.spec.activeDeadlineSeconds
      maxRestarts: $.spec.backoffLimit
      keepsPods: {$not: {$if: [$.spec.deletionStrategy, true, $.spec.shutdownAfterJobFinishes]}}
      cleanupDelaySeconds: $.spec.ttlSecondsAfterFinished
      roles: [{$if: [{$is: [$mode, K8sJobMode]}, $submitterRole, {$if: [$cluster, $headRole]}]}]
