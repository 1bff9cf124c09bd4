# kube-scheduler with Kubernetes' own gangs: a PodGroup is placed, and preempts, as a whole
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: default-scheduler
  plugins:
    multiPoint:
      enabled:
      - name: GangScheduling   # a real cluster turns it on with the feature gate GenericWorkload
