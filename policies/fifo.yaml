# Strict order of submission: a job starts whole, and not before every earlier one has
apiVersion: podsim/v1
kind: BatchQueue
backfill: false
