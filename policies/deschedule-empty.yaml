# The descheduler empties underused nodes; the default scheduler sends the pods back
apiVersion: podsim/v1
kind: Policy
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
