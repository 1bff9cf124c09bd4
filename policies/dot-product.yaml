# GPU sharing: prefer the smallest dot product of pod requests and free CPU and GPU
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: DotProductScore}]
