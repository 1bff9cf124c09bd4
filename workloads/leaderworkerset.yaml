# LeaderWorkerSet: each of its replicas is a group of one leader and its workers.
kind: WorkloadKind
metadata: {name: leaderworkerset}
spec:
  group: leaderworkerset.x-k8s.io
  kinds: [LeaderWorkerSet]
  definitions:
    group: $.spec.leaderWorkerTemplate
    # By default, the loss of any pod restarts its whole group.
    backoffLimit: {$if: [{$not: {$is: [$group.restartPolicy, None, Default]}}, 0]}
    topology: $.metadata.annotations[leaderworkerset.sigs.k8s.io/exclusive-topology]
    # Each group has one domain of the topology to itself.
    exclusivePlacement:
      $if:
      - $topology
      - spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: $topology
                labelSelector: &anyGroup
                  matchExpressions: [{key: leaderworkerset.sigs.k8s.io/group-key, operator: Exists}]
                matchLabelKeys: [leaderworkerset.sigs.k8s.io/group-key]
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: $topology
                labelSelector: *anyGroup
                mismatchLabelKeys: [leaderworkerset.sigs.k8s.io/group-key]
  pods:
    gang: true
    hasScale: true
    children: [StatefulSet]
    groups: {$first: [$.spec.replicas, 1]}
    maxRestarts: 2147483647
    inOrder: {$is: [$.spec.startupPolicy, LeaderReady]}
    unmodelled:
      $first:
      - $if: [$group.volumeClaimTemplates, volumeClaimTemplates]
      - $if: ["$.metadata.annotations[leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology]",
              subgroup-exclusive-topology]
    roles:
    - name: leader
      podName: "{name}-{group}"
      backoffLimit: $backoffLimit
      labels: &labels
        leaderworkerset.sigs.k8s.io/name: "{name}"
        leaderworkerset.sigs.k8s.io/group-index: "{group}"
        leaderworkerset.sigs.k8s.io/group-key: "{name}-{group}"
        leaderworkerset.sigs.k8s.io/worker-index: "0"
      template: {$merge: [{$first: [$group.leaderTemplate, $group.workerTemplate]}, $exclusivePlacement]}
    - name: worker
      parallelism: {$sum: [{$first: [$group.size, 1]}, -1]}
      firstIndex: 1
      podName: "{name}-{group}-{index}"
      backoffLimit: $backoffLimit
      labels: {<<: *labels, leaderworkerset.sigs.k8s.io/worker-index: "{index}"}
      template: {$merge: [$group.workerTemplate, $exclusivePlacement]}
