# The gangs of Koordinator's scheduler: a gang's pods are tried in one go, and bound only if enough of them fit
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: koord-scheduler
  plugins:
    multiPoint:
      enabled:
      - name: Coscheduling
    queueSort:
      disabled:
      - name: Coscheduling
  pluginConfig:
  - name: Coscheduling
    args:
      defaultMatchPolicy: once-satisfied   # unless the gang has a match-policy
