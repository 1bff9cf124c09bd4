# kube-scheduler v1.34 as it comes: spread pods over the emptiest nodes
#
# This is the real scheduler's own file format, so yours works unchanged: podsim replay TRACE -p scheduler.yaml
# It sets no clientConnection, so the request limit is upstream's 50 a second, or more if the trace shows more.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
