# The default scheduler, and beside it a custom one with two faults
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: custom-scheduler
  plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: NodeAffinity}]
---
apiVersion: podsim/v1
kind: Policy
use: [default]
settings:
  faults:
    scheduler: custom-scheduler
    missNodeChanges: true    # it reads each node's labels once
    zeroScoresRefuse: true   # and takes a score of 0 everywhere to mean that no node fits
