# Argo's Rollout acts as a Deployment.  With workloadRef, it takes its template from one.
kind: WorkloadKind
metadata: {name: argo-rollouts}
spec:
  group: argoproj.io
  kinds: [Rollout]
  definitions:
    referenced: {$lookup: [$.spec.workloadRef.kind, $.spec.workloadRef.name]}
    canary: $.spec.strategy.canary
    # These two strategies start all the new pods before they stop an old one.
    keepsOldPods:
      $if: [$.spec.strategy.blueGreen, true, {$if: [$canary.trafficRouting, {$not: $canary.dynamicStableScale}]}]
  deployment:
    children: [ReplicaSet]
    revisionLabel: rollouts-pod-template-hash
    replicas: $.spec.replicas
    selector: {$first: [$.spec.selector, $referenced.spec.selector]}
    template: {$if: [$.spec.workloadRef, $referenced.spec.template, $.spec.template]}
    scalesDown: {$if: [{$is: [$.spec.workloadRef.scaleDown, onsuccess, progressively]}, $.spec.workloadRef.name]}
    minReadySeconds: $.spec.minReadySeconds
    strategy:
      rollingUpdate:
        maxSurge: {$if: [$keepsOldPods, 100%, $canary.maxSurge]}
        maxUnavailable:
          $if: [$keepsOldPods, {$first: [$.spec.strategy.blueGreen.maxUnavailable, 0]}, $canary.maxUnavailable]
