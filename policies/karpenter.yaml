# Karpenter, with the NodePools of the input
#
# To try other NodePools, join them to the policy: -p karpenter,nodepools.yaml
# Each replaces the input's NodePool of the same name.  See podsim-karpenter(7).
apiVersion: podsim/v1
kind: Karpenter
