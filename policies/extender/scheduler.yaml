# The default scheduler plus the extender in extender.py.  Start the extender first.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
- urlPrefix: http://localhost:8888
  filterVerb: filter
  prioritizeVerb: prioritize
  weight: 5
