# kube-scheduler with Coscheduling: a gang's pods are bound only once enough of them fit
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  plugins:
    multiPoint:
      enabled:
      - name: Coscheduling
      disabled:
      - name: PrioritySort
  pluginConfig:
  - name: Coscheduling
    args:
      permitWaitingTimeSeconds: 60   # unless the PodGroup has a scheduleTimeoutSeconds
      podGroupBackoffSeconds: 0
