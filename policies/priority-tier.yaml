# Strict tiers: higher tiers go first and may preempt; within a tier, oldest pod first
#
# This policy only ranks pods.  kube-scheduler chooses the nodes, so you can combine them: -p priority-tier,binpack
apiVersion: podsim/v1
kind: Policy

# If the list is empty, each priority in the trace is a tier.  Otherwise list the tiers, highest first.  A pod belongs
# to the first tier whose conditions it meets.  A pod that matches no tier ranks below every tier.
#
#   tiers:
#   - name: production
#     priorityClasses: [critical, high]
#     reserve: {cpu: 20%, nvidia.com/gpu: 8}   # other tiers may not use this, even while it is idle
#   - name: research
#     namespaces: [lab]
#     labels: {team: vision}
#     preempt: false                           # goes ahead of lower tiers, but evicts nothing
#   - name: batch                              # no conditions: everything else
tiers: []

settings:
  # A pod moves up one tier each time that it has waited this long, so that low tiers do not starve.  0s turns this off.
  tiers.ageing: 10m
