# Strict tiers: a higher tier goes first and may preempt; within one, the oldest pod goes first
#
# It ranks pods and leaves the choice of node to kube-scheduler, so it combines: -p priority-tier,binpack
apiVersion: podsim/v1
kind: Policy

# With none listed, the trace's own priorities are the tiers.  Otherwise list them, highest first.  A pod belongs to
# the first tier whose conditions it meets, and one that meets none ranks below all.
#
#   tiers:
#   - name: production
#     priorityClasses: [critical, high]
#     reserve: {cpu: 20%, nvidia.com/gpu: 8}   # others may not use this, even while it is idle
#   - name: research
#     namespaces: [lab]
#     labels: {team: vision}
#     preempt: false                           # it goes ahead of lower tiers, but evicts nothing
#   - name: batch                              # no conditions: everything else
tiers: []

settings:
  # Each wait of this length lifts a pod by one tier, so that low tiers do not starve.  0s turns that off.
  tiers.ageing: 10m
