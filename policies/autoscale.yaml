# Cluster Autoscaler, on the pools that the nodes' labels show
#
# It decides how many nodes there are and leaves placing to a scheduler, so it combines: -p autoscale,binpack
apiVersion: podsim/v1
kind: NodePools

# Every pool that is not listed under `pools` scales too.  Without a max, to twice its size, and at least 100.
inferredPools: {min: 0}

# pools:
# - name: spot
#   labels: {node-pool: spot}     # without labels, the inferred pool of that name
#   perHour: 0.07
#   min: 0
#   max: 20                       # without a max, the pool only has a name and a price
#   bootDelay: 90s
# - name: large                   # a pool that the trace does not have
#   max: 4
#   template: {allocatable: {cpu: 32, memory: 128Gi}}
# pricesFile: prices.csv
# expander: least-waste           # or most-pods, price, priority
