# kube-scheduler with the Coscheduling plugin: a gang's pods hold their nodes until all of its minimum have one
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
