# shellcheck shell=bash
# For the tests of workload controllers, after lib.sh.

# nodes COUNT CPUS: nodes named n-0 and up.
nodes() {
    echo "--- {kind: Node, metadata: {name: n, annotations: {podsim/count: '$1'}},
        status: {allocatable: {cpu: $2, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}}"
}

# template CPUS [DURATION] [SPEC]
template() {
    echo "{metadata: {labels: {app: a}, annotations: {${2:+podsim/duration: $2}}},
        spec: {containers: [{name: c, image: i, resources: {requests: {cpu: $1}}}], ${3:-}}}"
}

# shows NAME EXPECTED QUERY OPTION... <INPUT: the query gives those rows, joined by semicolons.  The reference
# path and an imported trace must give the same tables.
shows() {
    local name=$1 expected=$2 query=$3
    shift 3
    { echo "# $name" && cat; } >input.yaml
    rm -f fast.db reference.db stored.db input.h5
    replay fast.db input.yaml "$@"
    equal "$name" "$expected" "$(sqlite3 -separator ' ' fast.db "$query" | paste -sd ';')"
    replay reference.db input.yaml --reference "$@"
    podsim import input.yaml -o input.h5 >/dev/null
    replay stored.db input.h5 "$@"
    equal "$name: by the reference path, and from a trace" "$(rows fast.db) $(rows fast.db)" \
        "$(rows reference.db) $(rows stored.db)"
}

# A snapshot that was taken at 12:00 on 2 March 2026, which is a Monday.
day=2026-03-02

# live_nodes COUNT CPUS
live_nodes() {
    for ((i = 0; i < $1; i++)); do
        echo "--- {kind: Node, metadata: {name: n-$i, creationTimestamp: '${day}T00:00:00Z'},
            status: {allocatable: {cpu: $2, memory: 256Gi, pods: 110},
                     conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '${day}T12:00:00Z'}]}}"
    done
}

# live NAME [API_VERSION KIND OWNER]: the members of an object's metadata.
live() {
    echo "name: $1, namespace: default, creationTimestamp: '${day}T11:00:00Z'
        ${2:+, ownerReferences: [{apiVersion: $2, kind: $3, name: $4, controller: true\}]}"
}

# live_pod METADATA LABELS NODE [END]: a pod of 1 CPU that started at 11:00, and succeeded at END if that is given.
live_pod() {
    local state="running: {startedAt: '${day}T11:00:00Z'}" phase=Running
    if [ -n "${4:-}" ]; then
        state="terminated: {startedAt: '${day}T11:00:00Z', finishedAt: '${day}T$4:00Z'}" phase=Succeeded
    fi
    echo "--- {kind: Pod, metadata: {$1, labels: {app: a, $2}},
        spec: {nodeName: $3, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]},
        status: {phase: $phase, containerStatuses: [{name: c, state: {$state}}]}}"
}

# event SECOND VERB GROUP RESOURCE[/SUBRESOURCE] NAME BODY [USER]: one line of an audit log.  BODY is for jq.
event() {
    jq -nc --arg second "$1" --arg verb "$2" --arg group "$3" --arg resource "$4" --arg name "$5" --arg user "${7:-operator}" "
        ($6) as \$body | (\$resource | split(\"/\")) as \$path |
        {kind: \"Event\", auditID: \"\(\$second)\(\$verb)\(\$resource)\(\$name)\", stage: \"ResponseComplete\", verb: \$verb,
         stageTimestamp: (1772452800 + (\$second | tonumber) | todate), user: {username: \$user}, responseStatus: {code: 200},
         objectRef: {apiGroup: \$group, resource: \$path[0], subresource: \$path[1], namespace: \"default\", name: \$name},
         requestObject: \$body}"
}

# shellcheck disable=SC2034  # for the tests
logged_spec='{containers: [{name: "c", image: "i", resources: {requests: {cpu: "1"}}}]}'

# logged_pod NAME API_VERSION KIND OWNER LABELS CREATED END (succeeds|deleted): it starts a second after its creation.
logged_pod() {
    event "$6" create "" pods "$1" "{kind: \"Pod\", spec: $logged_spec, metadata: {name: \"$1\", labels: {$5},
        ownerReferences: [{apiVersion: \"$2\", kind: \"$3\", name: \"$4\", controller: true}]}}"
    event "$6" create "" pods/binding "$1" '{target: {name: "n-0"}}' system:kube-scheduler
    event $(($6 + 1)) patch "" pods/status "$1" '{status: {phase: "Running"}}' system:node:n-0
    if [ "$8" = succeeds ]; then
        event "$7" patch "" pods/status "$1" '{status: {phase: "Succeeded"}}' system:node:n-0
    else
        event "$7" delete "" pods "$1" '{gracePeriodSeconds: 0}'
    fi
}

# shows_log NAME EXPECTED QUERY NODES OPTION... <LOG: like `shows`, for a log and manifests.
shows_log() {
    local name=$1 expected=$2 query=$3
    echo "$4" >others.yaml
    shift 4
    cat >input.log
    rm -f fast.db stored.db input.h5
    replay fast.db input.log others.yaml "$@"
    equal "$name" "$expected" "$(sqlite3 -separator ' ' fast.db "$query" | paste -sd ';')"
    podsim import input.log others.yaml -o input.h5 >/dev/null
    replay stored.db input.h5 --reference "$@"
    equal "$name: from a trace" "$(rows fast.db)" "$(rows stored.db)"
}
