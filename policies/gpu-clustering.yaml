# GPU sharing: keep together the pods that request the same number of GPUs
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: GpuClusteringScore}]
