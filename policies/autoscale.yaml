# Cluster Autoscaler, on the node pools that podsim infers from node labels
#
# This policy only adds and removes nodes, so you can combine it with a scheduler: -p autoscale,binpack
# It takes the flags of a Cluster Autoscaler in the input, or of a file: -p autoscale,cluster-autoscaler.flags
apiVersion: podsim/v1
kind: NodePools

# This makes every pool scale that is not listed under `pools`.
# The default max is twice the pool's number of nodes, and at least 100.
inferredPools: {min: 0}

# pools:
# - name: spot
#   labels: {node-pool: spot}     # without labels: the nodes whose inferred pool has this name
#   perHour: 0.07
#   min: 0
#   max: 20                       # without a max, the pool does not scale
#   bootDelay: 90s
# - name: large                   # a pool that the trace does not have
#   max: 4
#   template: {allocatable: {cpu: 32, memory: 128Gi}}
# pricesFile: prices.csv
# expander: least-waste           # or most-pods, least-nodes, price, priority, random
