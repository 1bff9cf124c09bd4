# shellcheck shell=bash
# The standard load, and variations on it that defeat caches.  Each prints manifests.  $podsim must be set.

# shellcheck disable=SC2034  # for the benchmarks
raised=(--set scheduler.qps=5000 --set controllers.qps=5000)

# jobs_load PODS NODES LOAD [OPTION]...: Jobs of 20 pods in 1,000 sizes.  The nodes are small, so that the run lasts for
# many pod lifetimes and the cluster is really that full.
jobs_load() {
    "${podsim:?}" generate --nodes "$2" --zones 3 --node-cpu 16 --node-memory 64Gi --jobs $(($1 / 20)) --pods-per-job 20 \
        --sizes 1000 --pod-cpu 2 --pod-memory 4Gi --duration uniform:60s,240s --load "$3" "${@:4}"
}

# with_spec EVERY FIELD: put the JSON field in the pods of every so many Jobs, with JOB standing for the Job's name.
with_spec() {
    awk -v every="$1" -v field="$2" '/"kind":"Job"/ && ++jobs % every == 0 {
        match($0, /job-[0-9]+/)
        mine = field
        gsub(/JOB/, substr($0, RSTART, RLENGTH), mine)
        sub(/"restartPolicy"/, mine ",&")
    } 1'
}

spread_load() {
    jobs_load "$1" "$2" 85% | with_spec 4 '"topologySpreadConstraints":[{"maxSkew":1,"whenUnsatisfiable":"DoNotSchedule","topologyKey":"topology.kubernetes.io/zone","labelSelector":{"matchLabels":{"job-name":"JOB"}}}]'
}

# Every pod asks for an amount of its own.
shapes_load() {
    jobs_load "$1" "$2" 85% --jobs "$1" --pods-per-job 1 --sizes 5000000
}

# Deployments of 20 that come and go, and keep their pods on different hosts.
anti_affinity_load() {
    jobs_load 20 "$2" 85%
    awk -v count=$(($1 / 20)) -v gap="$((20 * 2 * 150 * 1000 * 100 / 85 / 16 / $2))" 'BEGIN {
        for (i = 0; i < count; i++) {
            app = "{app: d" i "}"
            printf "---\n{kind: Deployment, metadata: {name: d%d, annotations: {podsim/at: %dms, podsim/until: %dms}}, ", i, i * gap, i * gap + 150000
            printf "spec: {replicas: 20, selector: {matchLabels: %s}, template: {metadata: {labels: %s}, spec: {", app, app
            printf "containers: [{name: c, resources: {requests: {cpu: %dm}}}], affinity: {podAntiAffinity: ", 500 + i * 37 % 3000
            printf "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: %s}}]}}}}}}\n", app
        }
    }'
}

# Half the Jobs outrank the rest, in a cluster that is always full.  No Job gives up for being preempted.
preemption_load() {
    jobs_load "$1" "$2" 110% | with_spec 2 '"priority":100' |
        sed 's/"parallelism"/"podFailurePolicy":{"rules":[{"action":"Ignore","onPodConditions":[{"type":"DisruptionTarget"}]}]},&/'
}

backlog_load() {
    jobs_load "$1" "$2" 150% "${@:3}"
}

gang_backlog_load() {
    backlog_load "$1" "$2" --gangs
}
