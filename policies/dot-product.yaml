# GPU sharing by the smallest product of a pod's needs and a node's free CPU and GPU
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: DotProductScore}]
