# The descheduler empties underused nodes; binpack keeps the pods from coming back
apiVersion: podsim/v1
kind: Policy
use: [binpack, deschedule-empty]
