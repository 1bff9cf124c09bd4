# shellcheck shell=bash
# Short manifests, for the tests of what-ifs, fit and size.

# node NAME CPU LABELS [ANNOTATIONS] [SPEC]
node() {
    echo "--- {kind: Node, metadata: {name: $1, labels: {$3}, annotations: {${4-}}}, spec: {${5-}},
    status: {allocatable: {cpu: $2, memory: 16Gi, pods: 110}}}"
}

# requests CPU [MEMORY]
requests() {
    echo "containers: [{resources: {requests: {cpu: $1, memory: ${2-0}}}}]"
}

# workload KIND NAME SPEC [ANNOTATIONS] [POD_SPEC]: its pods ask for one CPU, unless POD_SPEC is given.
workload() {
    echo "--- {kind: $1, metadata: {name: $2, annotations: {${4-}}},
    spec: {$3 template: {metadata: {labels: {app: $2}}, spec: {${5-$(requests 1)}}}}}"
}

# pod NAME SPEC [METADATA]
pod() {
    echo "--- {kind: Pod, metadata: {name: $1, ${3-}}, spec: {$2}}"
}
