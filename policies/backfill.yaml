# EASY backfilling: in order, but a later job may start if by its estimate it does not delay the first
apiVersion: podsim/v1
kind: BatchQueue
backfill: true
