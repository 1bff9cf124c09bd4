# deschedule-empty, with binpack to keep the pods from coming back
apiVersion: podsim/v1
kind: Policy
use: [binpack, deschedule-empty]
