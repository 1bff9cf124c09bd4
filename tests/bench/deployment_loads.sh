# shellcheck shell=bash
# Clusters of many small Deployments, each with selectors of its own.  Each function prints manifests.
#
# RULES is a list of words, of what each Deployment has: service, budget, soft-anti-affinity or anti-affinity (by host),
# and soft-spread or spread (by zone).

# The awk functions that the loads share.  The numbers come from a generator of their own, as awks differ in rand().
deployment_functions='
function draw(choices) {
    seed = (seed * 16807 + 12345) % 2147483647
    return int(seed / 16) % choices
}
function has(rule) { return index(" " rules " ", " " rule " ") }
function object(version, kind, metadata, rest) {
    printf "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{%s},%s}\n", version, kind, metadata, rest
}
function named(name, second) {
    return "\"name\":\"" name "\",\"namespace\":\"prod\"" (second ? ",\"annotations\":{\"podsim/at\":\"" second "s\"}" : "")
}
function container(image, cpu, memory) {
    return "\"containers\":[{\"name\":\"main\",\"image\":\"" image "\",\"resources\":{\"requests\":{\"cpu\":\"" cpu "m\",\"memory\":\"" memory "Mi\"}}}]"
}
function add_nodes(count,    i) {
    for (i = 0; i < count; i++)
        object("v1", "Node", "\"name\":\"node-" i "\",\"labels\":{\"node-pool\":\"general\",\"topology.kubernetes.io/zone\":\"zone-" i % 3 "\"}",
            "\"status\":{\"allocatable\":{\"cpu\":\"32\",\"memory\":\"128Gi\",\"pods\":\"110\"}}")
}
function add_deployment(i, second, replicas, cpu,    app, labels, selector, term, spec) {
    app = "app-" i
    labels = "{\"app.kubernetes.io/name\":\"" app "\",\"app.kubernetes.io/part-of\":\"shop\"}"
    selector = "{\"matchLabels\":" labels "}"
    term = "{\"topologyKey\":\"kubernetes.io/hostname\",\"labelSelector\":" selector "}"
    spec = container(app ":1", cpu, 256 + i % 20 * 64)
    if (has("anti-affinity"))
        spec = spec ",\"affinity\":{\"podAntiAffinity\":{\"requiredDuringSchedulingIgnoredDuringExecution\":[" term "]}}"
    if (has("soft-anti-affinity"))
        spec = spec ",\"affinity\":{\"podAntiAffinity\":{\"preferredDuringSchedulingIgnoredDuringExecution\":[{\"weight\":100,\"podAffinityTerm\":" term "}]}}"
    if (has("spread") || has("soft-spread"))
        spec = spec ",\"topologySpreadConstraints\":[{\"maxSkew\":1,\"topologyKey\":\"topology.kubernetes.io/zone\",\"whenUnsatisfiable\":\"" \
            (has("spread") ? "DoNotSchedule" : "ScheduleAnyway") "\",\"labelSelector\":" selector "}]"
    object("apps/v1", "Deployment", named(app, second),
        "\"spec\":{\"replicas\":" replicas ",\"selector\":" selector ",\"template\":{\"metadata\":{\"labels\":" labels "},\"spec\":{" spec "}}}")
    if (has("service"))
        object("v1", "Service", named(app, second), "\"spec\":{\"selector\":" labels "}")
    if (has("budget"))
        object("policy/v1", "PodDisruptionBudget", named(app, second), "\"spec\":{\"maxUnavailable\":1,\"selector\":" selector "}")
}'

# deployments_load DEPLOYMENTS RULES: one arrives each second, with 3 to 9 replicas.  There is a node for every five,
# and they fill 72% of its CPU.
deployments_load() {
    awk -v count="$1" -v rules="$2" "$deployment_functions"'
    BEGIN {
        split("100 250 500 1000 2000", cpus)
        add_nodes(count / 5)
        for (i = 0; i < count; i++) {
            replicas = 3 + draw(7)
            add_deployment(i, i, replicas, cpus[1 + draw(5)])
        }
    }'
}

# preempted_deployments_load NODES RULES: Deployments fill the cluster.  Then come two Jobs for each node, of a higher
# priority, each of whose four pods needs a quarter of a node.
preempted_deployments_load() {
    awk -v nodes="$1" -v rules="$2" "$deployment_functions"'
    BEGIN {
        add_nodes(nodes)
        for (i = 0; i < 6 * nodes; i++)
            add_deployment(i, int(i / 4), 5, 1000)
        for (i = 0; i < 2 * nodes; i++)
            object("batch/v1", "Job", named("job-" i, 2 * nodes + 5 * i),
                "\"spec\":{\"parallelism\":4,\"completions\":4,\"template\":{\"metadata\":{\"annotations\":{\"podsim/duration\":\"600s\"}}," \
                "\"spec\":{\"priority\":1000," container("job:1", 8000, 256 + draw(3840)) "}}}")
    }'
}

# audit_log_of RESULTS NODES: the log that a cluster would have kept of a run of deployments_load, without the owners.
audit_log_of() {
    sqlite3 -separator $'\t' "$1" "
        WITH placed AS (SELECT * FROM pods JOIN shapes USING (run_id, shape_id) JOIN specs USING (run_id, spec_id))
        SELECT created_s, 'created', name, node, labels, json FROM placed
        UNION ALL SELECT scheduled_s, 'bound', name, node, labels, json FROM placed ORDER BY 1" |
        awk -F '\t' -v nodes="$2" '
        function event(second, user, resource, name, body,    time) {
            time = sprintf("2026-01-01T%02d:%02d:%09.6fZ", second / 3600, second / 60 % 60, second % 60)
            printf "{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/v1\",\"level\":\"RequestResponse\",\"auditID\":\"%d\",", ++events
            printf "\"stage\":\"ResponseComplete\",\"verb\":\"create\",\"user\":{\"username\":\"%s\"},", user
            printf "\"objectRef\":{\"apiVersion\":\"v1\",\"name\":\"%s\",%s},\"responseStatus\":{\"code\":201},", name, resource
            printf "\"requestReceivedTimestamp\":\"%s\",\"stageTimestamp\":\"%s\",%s}\n", time, time, body
        }
        function object(kind, name, metadata, rest) {
            return "{\"apiVersion\":\"v1\",\"kind\":\"" kind "\",\"metadata\":{\"name\":\"" name "\"," metadata "}," rest "}"
        }
        BEGIN {
            for (i = 0; i < nodes; i++)
                event(0, "admin", "\"resource\":\"nodes\"", "node-" i, "\"responseObject\":" object("Node", "node-" i,
                    "\"labels\":{\"kubernetes.io/hostname\":\"node-" i "\",\"topology.kubernetes.io/zone\":\"zone-" i % 3 "\"}",
                    "\"status\":{\"allocatable\":{\"cpu\":\"32\",\"memory\":\"128Gi\",\"pods\":\"110\"}}"))
            pods = "\"resource\":\"pods\",\"namespace\":\"prod\""
        }
        $2 == "created" {
            gsub(/,/, "\",\"", $5)
            gsub(/=/, "\":\"", $5)
            event($1 + 1, "admin", pods, $3, "\"responseObject\":" object("Pod", $3,
                "\"namespace\":\"prod\",\"uid\":\"" $3 "\",\"labels\":{\"" $5 "\"}", "\"spec\":" $6))
        }
        $2 == "bound" {
            event($1 + 1, "system:kube-scheduler", pods ",\"subresource\":\"binding\"", $3, "\"requestObject\":" object("Binding", $3,
                "\"namespace\":\"prod\"", "\"target\":{\"kind\":\"Node\",\"name\":\"" $4 "\"}"))
        }'
}
