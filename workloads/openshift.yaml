# OpenShift's DeploymentConfig acts as a Deployment, through ReplicationControllers.
kind: WorkloadKind
metadata: {name: openshift}
spec:
  group: apps.openshift.io
  kinds: [DeploymentConfig]
  deployment:
    children: [ReplicationController]
    revisionLabel: deployment
    helperLabel: openshift.io/deployer-pod-for.name
    replicas: {$if: [$.spec.test, 0, $.spec.replicas]}
    selector: {matchLabels: {$first: [$.spec.selector, $.spec.template.metadata.labels]}}
    template: {$merge: [$.spec.template, {metadata: {labels: {deploymentconfig: $.metadata.name}}}]}
    minReadySeconds: $.spec.minReadySeconds
    paused: $.spec.paused
    strategy:
      type: {$if: [{$is: [$.spec.strategy.type, Recreate]}, Recreate]}
      rollingUpdate:
        maxSurge: $.spec.strategy.rollingParams.maxSurge
        maxUnavailable: $.spec.strategy.rollingParams.maxUnavailable
