# Kueue admits jobs when their queues have quota, and kube-scheduler places their pods
#
# Queues come from the input, or from files that you add: -p kueue,queues.yaml
# To place each gang's pods together as well: -p kueue,coscheduling
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
manageJobsWithoutQueueName: true   # unlike Kueue's default, so that any trace's jobs are queued
clientConnection:   # these and the rest are Kueue's defaults
  qps: 300
  burst: 500
waitForPodsReady:
  timeout: 30m
  blockAdmission: false
