# Jobs start whole, in strict order of submission
apiVersion: podsim/v1
kind: BatchQueue
backfill: false
