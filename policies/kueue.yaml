# Kueue admits jobs when their queues have quota, and kube-scheduler places their pods
#
# Queues come from the input, or from files that you add: -p kueue,queues.yaml
# To place each gang's pods together as well: -p kueue,coscheduling
apiVersion: config.kueue.x-k8s.io/v1beta1
kind: Configuration
manageJobsWithoutQueueName: true
clientConnection:   # the values in Kueue's own installation manifests
  qps: 50
  burst: 100
waitForPodsReady:
  enable: false
  timeout: 5m
