# The default scheduler, and a custom scheduler that has two faults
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
    missNodeChanges: true    # the scheduler reads each node's labels only once
    zeroScoresRefuse: true   # if every node scores 0, it concludes that no node fits
