# GPU sharing: prefer the node with the least CPU and GPU left over
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: BestFitScore}]
