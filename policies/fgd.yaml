# GPU sharing by fragmentation gradient descent: leave room that typical pods can use
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
profiles:
- plugins:
    score:
      disabled: [{name: "*"}]
      enabled: [{name: FGDScore}]
