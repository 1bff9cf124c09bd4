# The default scheduler with extender.py, which must be running.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- urlPrefix: http://localhost:8888
  filterVerb: filter
  prioritizeVerb: prioritize
  weight: 5
