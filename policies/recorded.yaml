# History as it happened: the trace's own bindings, with nothing simulated
#
# The default filters work out why each pod waited.  To use your scheduler's instead: -p recorded,scheduler.yaml
apiVersion: podsim/v1
kind: Policy
recorded: true
