# kube-scheduler with its default configuration, which prefers the emptiest nodes
#
# This is kube-scheduler's own file format, so your file works unchanged: podsim replay TRACE -p scheduler.yaml
# With no clientConnection, the limit is the default 50 requests a second, unless the trace shows faster requests.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
