# the Kubernetes descheduler spreading load from over-used nodes, and replicas from shared ones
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
  # Distances from the cluster's mean, so that the policy suits a cluster of any fullness.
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
