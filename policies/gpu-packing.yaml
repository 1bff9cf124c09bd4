# GPU sharing: prefer GPUs that are already in use, then nodes that are already in use
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: GpuPackingScore}]
