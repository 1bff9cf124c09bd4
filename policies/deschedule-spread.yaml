# The descheduler moves pods off overused nodes, and spreads out replicas
apiVersion: podsim/v1
kind: Policy
settings:
  descheduler.interval: 1m
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictPerNode: 2
profiles:
- name: spread
  pluginConfig:
  - name: DefaultEvictor
    args:
      nodeFit: true
  # The thresholds are distances from the cluster's mean utilisation, so they suit a cluster at any load.
  - name: LowNodeUtilization
    args:
      useDeviationThresholds: true
      thresholds: {cpu: 10}
      targetThresholds: {cpu: 10}
  - name: RemoveDuplicates
  - name: RemovePodsViolatingTopologySpreadConstraint
  plugins:
    balance:
      enabled:
      - RemovePodsViolatingTopologySpreadConstraint
      - RemoveDuplicates
      - LowNodeUtilization
