# Kueue: jobs are admitted against their queues' quotas, and kube-scheduler places their pods
#
# Queues come from the input or from more files, as in -p kueue,queues.yaml.  For gangs, use -p kueue,coscheduling.
apiVersion: config.kueue.x-k8s.io/v1beta1
kind: Configuration
manageJobsWithoutQueueName: true
clientConnection:   # as Kueue's own manifests install it
  qps: 50
  burst: 100
waitForPodsReady:
  enable: false
  timeout: 5m
