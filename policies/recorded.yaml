# History as it happened: the trace's own bindings, with nothing simulated
#
# podsim works out why each pod waited with kube-scheduler's default filters.
# To use your own scheduler's filters instead: -p recorded,scheduler.yaml
apiVersion: podsim/v1
kind: Policy
recorded: true
