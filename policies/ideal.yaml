# No control-plane cost, and ties broken by name, so that a run can be worked out on paper
#
# Lessons run under it.  It places nothing itself, so it combines: -p ideal,binpack
apiVersion: podsim/v1
kind: Policy
settings:
  ties.byName: true
  scheduler: {cycle: 1us, qps: 1000000000, burst: 1000000000}
  controllers: {qps: 1000000000, burst: 1000000000, workers: 1000000}
  api.latency: 0s
  pods: {startDelay: 0s, stopDelay: 0s}
  volcano.period: 1ms
