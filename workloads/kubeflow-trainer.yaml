# Kubeflow's TrainJob: the JobSet of its runtime, with the TrainJob's own size, resources and overrides.
kind: WorkloadKind
metadata: {name: kubeflow-trainer}
spec:
  group: trainer.kubeflow.org
  kinds: [TrainJob]
  definitions:
    runtime: {$lookup: [{$first: [$.spec.runtimeRef.kind, ClusterTrainingRuntime]}, $.spec.runtimeRef.name]}
    policy: $runtime.spec.mlPolicy
    trainer: $.spec.trainer
    patched:
      $merge: [$runtime.spec.template, {$each: [patch, $.spec.runtimePatches, $patch.trainingRuntimeSpec.template]}]
    isTrainer:
      $is: ["$job.template.metadata.labels[trainer.kubeflow.org/trainjob-ancestor-step]", trainer]
    # With MPI, the trainer is the launcher, and the job called node has the workers.
    isMpiNode: {$if: [$policy.mpi, {$is: [$job.name, node]}]}
    isNode: {$if: [$isTrainer, true, {$if: [$isMpiNode, $policy.mpi.runLauncherAsNode]}]}
    nodes: {$first: [$trainer.numNodes, $policy.numNodes, 1]}
    mpiNodes:
      $if:
      - $trainer.numNodes
      - $max: [1, {$sum: [$trainer.numNodes, {$if: [$policy.mpi.runLauncherAsNode, -1]}]}]
    count:
      $if:
      - $isMpiNode
      - $mpiNodes
      - $if: [$isTrainer, {$if: [$policy.mpi, {$first: [$policy.numNodes, 1]}, $nodes]}]
    # Releases before runtimePatches have these two lists.
    targetsJob: {$is: [$job.name, {$each: [target, $override.targetJobs, $target.name]}]}
    overrides:
    - $each: [override, $.spec.podTemplateOverrides,
              {$if: [$targetsJob, {metadata: $override.metadata, spec: $override.spec}]}]
    - $each: [override, $.spec.podSpecOverrides,
              {$if: [$targetsJob, {spec: {nodeSelector: $override.nodeSelector, affinity: $override.affinity,
                                         tolerations: $override.tolerations, volumes: $override.volumes}}]}]
    nodeContainer:
      spec:
        containers:
        - {name: node, image: {$if: [$isTrainer, $trainer.image]}, resources: $trainer.resourcesPerNode}
    replicatedJob:
      $merge:
      - $job
      - replicas: {$if: [$isTrainer, 1]}
        template:
          spec:
            parallelism: $count
            completions: $count
            template: {$merge: [{}, $overrides, {$if: [$isNode, $nodeContainer]}]}
    # A value of another type takes the place of a list, so these two steps replace the jobs instead of merging them.
    jobSet:
      metadata: $patched.metadata
      spec:
        $merge:
        - $patched.spec
        - replicatedJobs: false
        - replicatedJobs: {$each: [job, $patched.spec.replicatedJobs, $replicatedJob]}
  pods:
    $merge:
    - $podsOf: [JobSet, $jobSet]
    - children: [JobSet.jobset.x-k8s.io]
      suspend: $.spec.suspend
      activeDeadlineSeconds: {$if: [$.spec.activeDeadlineSeconds, $.spec.activeDeadlineSeconds]}
      managedBy: {$if: [{$not: {$is: [$.spec.managedBy, trainer.kubeflow.org/trainjob-controller]}}, $.spec.managedBy]}
