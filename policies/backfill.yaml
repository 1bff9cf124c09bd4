# EASY backfilling: like fifo, but later jobs may start if the first is not delayed
apiVersion: podsim/v1
kind: BatchQueue
backfill: true
