# the Kubernetes descheduler emptying under-used nodes, with binpack to keep the pods from coming back
apiVersion: podsim/v1
kind: Policy
use: [binpack]
settings:
  descheduler.interval: 1m
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: pack
  pluginConfig:
  - name: DefaultEvictor
    args:
      nodeFit: true
  - name: HighNodeUtilization
    args:
      thresholds: {cpu: 40, memory: 40}
  plugins:
    balance:
      enabled:
      - HighNodeUtilization
