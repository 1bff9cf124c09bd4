# JobSet: each replicated job is a role, and each of its Jobs is one replica of that role.
kind: WorkloadKind
metadata: {name: jobset}
spec:
  group: jobset.x-k8s.io
  kinds: [JobSet]
  definitions:
    spec: $job.template.spec
    indexed: {$not: {$is: [$spec.completionMode, NonIndexed]}}
    targets: $.spec.successPolicy.targetReplicatedJobs
    isTarget: {$is: [$job.name, $targets]}
    # The first rule that matches an eviction decides.
    actions:
      $each: [rule, $spec.podFailurePolicy.rules, {$if: [{$is: [DisruptionTarget, $conditionTypes]}, $rule.action]}]
    backoffLimit:
      $first:
      - $if: [{$is: [$actions.0, Ignore]}, 2147483647]
      - $if: [{$is: [$actions.0, FailJob]}, 0]
      - $spec.backoffLimit
      - 6
    conditionTypes: {$each: [condition, $rule.onPodConditions, $condition.type]}
    topology:
      $first:
      - $job.template.metadata.annotations[alpha.jobset.sigs.k8s.io/exclusive-topology]
      - $.metadata.annotations[alpha.jobset.sigs.k8s.io/exclusive-topology]
    # Each Job has one domain of the topology to itself.
    exclusivePlacement:
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: $topology
              labelSelector: &anyJob {matchExpressions: [{key: jobset.sigs.k8s.io/job-key, operator: Exists}]}
              matchLabelKeys: [jobset.sigs.k8s.io/job-key]
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: $topology
              labelSelector: *anyJob
              namespaceSelector: {}
              mismatchLabelKeys: [jobset.sigs.k8s.io/job-key]
  pods:
    job: true
    gang: true
    children: [Job]
    suspend: $.spec.suspend
    managedBy: {$if: [{$not: {$is: [$.spec.managedBy, jobset.sigs.k8s.io/jobset-controller]}}, $.spec.managedBy]}
    inOrder: {$is: [$.spec.startupPolicy.startupPolicyOrder, InOrder]}
    endsWithAny: {$is: [$.spec.successPolicy.operator, Any]}
    maxRestarts: $.spec.failurePolicy.maxRestarts
    unmodelled: {$if: [$.spec.volumeClaimPolicies, volumeClaimPolicies]}
    unmodelledAtFailure: {$if: [$.spec.failurePolicy.rules, failurePolicy.rules]}
    roles:
      $each:
      - job
      - $.spec.replicatedJobs
      - name: $job.name
        replicas: $job.replicas
        parallelism: $spec.parallelism
        completions: $spec.completions
        backoffLimit: $backoffLimit
        activeDeadlineSeconds: $spec.activeDeadlineSeconds
        dependsOn: $job.dependsOn
        endsJob: $isTarget
        serves: {$if: [$targets, {$not: $isTarget}]}
        podName: {$if: [$indexed, "{name}-{role}-{replica}-{index}", "{name}-{role}-{replica}"]}
        generateName: true
        labels:
          jobset.sigs.k8s.io/jobset-name: "{name}"
          jobset.sigs.k8s.io/replicatedjob-name: "{role}"
          jobset.sigs.k8s.io/job-index: "{replica}"
          jobset.sigs.k8s.io/job-key: "{name}-{role}-{replica}"
          job-name: "{name}-{role}-{replica}"
          batch.kubernetes.io/job-name: "{name}-{role}-{replica}"
          controller-uid: "{name}-{role}-{replica}"
          batch.kubernetes.io/controller-uid: "{name}-{role}-{replica}"
          batch.kubernetes.io/job-completion-index: {$if: [$indexed, "{index}"]}
        template:
          $merge:
          - metadata: {annotations: {podsim/duration: "$job.template.metadata.annotations[podsim/duration]"}}
          - $spec.template
          - $if: [$topology, $exclusivePlacement]
