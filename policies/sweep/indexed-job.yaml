# A sweep as a Kubernetes Indexed Job.  Edit the lines marked "yours", put the trace on the volume, and run:
#
#   kubectl apply -f indexed-job.yaml
#   kubectl wait --for=condition=complete --timeout=24h job/podsim-sweep
#   podsim merge shard-*.db -o sweep.db      # wherever the volume is mounted
#
# If a pod is evicted, its replacement resumes the shard where it stopped.
apiVersion: batch/v1
kind: Job
metadata:
  name: podsim-sweep
spec:
  completionMode: Indexed
  completions: 4 # the number of shards; must match the count in --shard below
  parallelism: 4
  backoffLimitPerIndex: 3
  podReplacementPolicy: Failed # so that two pods never write one file
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob # bad usage or input, which a retry cannot fix
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: podsim
          image: podsim:local # yours: any image with podsim on its PATH
          workingDir: /sweep
          command: [podsim, sweep]
          args:
            - trace.h5 # yours
            - --set=scheduler.qps=5,20,50 # yours
            - --set=scheduler.burst=10,100 # yours
            - --shard=$(JOB_COMPLETION_INDEX)/4
            - --output=shard-$(JOB_COMPLETION_INDEX).db
            - --jobs=1
          resources:
            requests: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: sweep, mountPath: /sweep}
      volumes:
        - name: sweep
          persistentVolumeClaim:
            claimName: podsim-sweep # yours: ReadWriteMany, with working file locks
