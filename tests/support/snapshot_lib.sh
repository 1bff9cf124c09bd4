# shellcheck shell=bash
# Short snapshots, and manifests to apply to them, for the tests of fit.

created='creationTimestamp: "2026-03-02T09:00:00Z"'

# live_nodes COUNT CPU: n0, n1 and so on, at 10:00.
live_nodes() {
    local n
    for ((n = 0; n < $1; n++)); do
        echo "--- {apiVersion: v1, kind: Node, metadata: {name: n$n, $created, labels: {pool: p}}, status: {allocatable:
            {cpu: $2, memory: 16Gi, pods: 110}, conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '2026-03-02T10:00:00Z'}]}}"
    done
}

# containers CPU [IMAGE] [FIELDS]
containers() {
    echo "containers: [{name: c, image: '${2:-app:1}', resources: {requests: {cpu: $1}}, ${3-}}]"
}

# app KIND NAME SPEC POD_SPEC [METADATA]
app() {
    echo "--- {kind: $1, metadata: {name: $2, ${5-}}, spec: {selector: {matchLabels: {app: $2}}, $3
        template: {metadata: {labels: {app: $2}}, spec: {$4}}}}"
}

# live_pod KIND OWNER INDEX NODE POD_SPEC [STATUS]: it takes 10 s to become ready.  Without a node, it is Pending.
live_pod() {
    local owner="kind: $1, name: $2" name=$2-old$3 status="phase: Running, conditions: [
        {type: PodScheduled, status: 'True', lastTransitionTime: '2026-03-02T09:00:00Z'},
        {type: Ready, status: 'True', lastTransitionTime: '2026-03-02T09:00:10Z'}],
        containerStatuses: [{name: c, ready: true, state: {running: {startedAt: '2026-03-02T09:00:00Z'}}}]"
    [ "$1" = Deployment ] && owner="kind: ReplicaSet, name: $2-old"
    [ "$1" = StatefulSet ] && name=$2-$3
    [ -z "$4" ] && status='phase: Pending'
    echo "--- {kind: Pod, metadata: {name: $name, $created, labels: {app: $2}, ownerReferences: [{$owner, controller: true}]},
        spec: {nodeName: '$4', $5}, status: {${6-$status}}}"
}

# live KIND NAME SPEC POD_SPEC NODE...: a workload with a pod on each of the nodes.
live() {
    local index=0 node replicas="replicas: $(($# - 4)),"
    [ "$1" = DaemonSet ] && replicas=
    [ "$1" = Job ] && replicas="parallelism: $(($# - 4)),"
    app "$1" "$2" "$replicas $3" "$4" "$created" | if [ "$1" = Job ]; then sed 's/selector: {matchLabels: {[^}]*}},//'; else cat; fi
    for node in "${@:5}"; do live_pod "$1" "$2" $((index++)) "$node" "$4"; done
}

# applies NAME EXPECTED FILTER ARGUMENT...: the exit status and the filtered JSON.  The manifests are on standard input.
applies() {
    local answer
    answer=$(podsim fit "${@:4}" -f - --json)
    equal "$1" "$2" "$? $(jq -c "$3" <<<"$answer")"
}
