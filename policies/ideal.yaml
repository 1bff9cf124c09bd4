# An instant control plane and ties broken by name, so you can work out a run on paper
#
# Lessons run under this policy.  It has only settings, so you can combine it with any other: -p ideal,binpack
apiVersion: podsim/v1
kind: Policy
settings:
  ties.byName: true
  scheduler: {cycle: 1us, qps: 1000000000, burst: 1000000000}
  controllers: {qps: 1000000000, burst: 1000000000, workers: 1000000}
  api.latency: 0s
  pods: {startDelay: 0s, stopDelay: 0s}
  volcano.period: 1ms
