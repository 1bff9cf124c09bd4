/* Several schedulers in one run, old versions of their configuration, and which extenders may be
 * contacted. */
#include "base/hash.h"
#include "tests/support/properties.h"

/* clang-format off */
#define SCHEDULERS(list) POLICY("schedulers: [" list "]")
#define CANARY "selector: {matchLabels: {canary: 'yes'}}"
#define IS_CANARY LABELS("canary: 'yes'")
#define NAMING(scheduler) ", schedulerName: " scheduler
#define COUNT(n) WITH("podsim/count: " n)
#define OLD(version, body) \
    "---\n{apiVersion: kubescheduler.config.k8s.io/" version ", kind: KubeSchedulerConfiguration, " body \
    "}\n"
#define POLICY_FILE(body) "---\n{apiVersion: v1, kind: Policy, " body "}\n"
#define TWO_NODES NODE("a", "4", "", "") NODE("b", "4", "", "")
#define SPREAD "SELECT count(DISTINCT node) FROM pods"
#define CONFLICTS "(SELECT value FROM summary WHERE metric = 'scheduler.conflicts')"
#define PORT(name, scheduler) \
    OBJ("Pod", name, "", ", spec: {containers: [{ports: [{hostPort: 80}]}]" NAMING(scheduler) "}")

static const struct scenario several[] = {
    { .name = "an entry that states no request limit leaves the setting in force",
      .input = TWO_NODES POD("p", "100m", COUNT("20"), ""),
      .policy = SCHEDULERS("{use: default}") SETTINGS("scheduler: {qps: 1, burst: 1}"),
      .sql = "SELECT round(max(scheduled_s)) FROM pods",
      .expected = "19" },
    { .name = "a selector gives a new scheduler some pods, and the default the rest",
      .input = TWO_NODES POD("old", "100m", COUNT("2"), "")
               POD("new", "100m", IS_CANARY WITH("podsim/count: 4, podsim/at: 1s"), ""),
      .policy = SCHEDULERS("{name: packer, use: binpack, " CANARY "}"),
      .sql = "SELECT substr(name, 1, 3), count(DISTINCT node) FROM pods GROUP BY 1",
      .expected = "new 1; old 2" },
    { .name = "a namespace gives a new scheduler some pods",
      .input = NODE("a", "4", "", "") POD("p", "1", ", namespace: lab", "") POD("q", "1", "", ""),
      .policy = SCHEDULERS("{name: slow, use: default, namespaces: [lab], cacheLag: 2s}"),
      .sql = "SELECT name, scheduled_s FROM pods ORDER BY 1",
      .expected = "p 2.005; q 0.005" },
    { .name = "a pod may name a listed scheduler",
      .input = NODE("a", "4", "", "") POD("p", "1", "", NAMING("slow")) POD("q", "1", "", NAMING("none")),
      .policy = SCHEDULERS("{use: default}, {name: slow, use: default, cacheLag: 2s}"),
      .sql = "SELECT name FROM pods WHERE scheduled_s = 2.005 OR node IS NULL",
      .expected = "p; q" },
    { .name = "each scheduler has its own rate limit",
      .input = NODE("a", "4", "", "") POD("p", "1m", IS_CANARY COUNT("3"), "") POD("q", "1m", COUNT("3"), ""),
      .policy = SCHEDULERS("{name: slow, use: default, qps: 1, burst: 1, " CANARY "}"),
      .sql = "SELECT round(max(scheduled_s)) FROM pods GROUP BY substr(name, 1, 1)",
      .expected = "2; 0" },
    { .name = "two schedulers that pick the same free resources conflict",
      .input = NODE("a", "4", "", "") POD("p", "3", "", "") POD("q", "3", "", NAMING("second")),
      .policy = SCHEDULERS("{use: default}, {name: second, use: default}"),
      .sql = "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name",
      .expected = "running 1; failed 1" },
    { .name = "two schedulers that pick the same host port conflict",
      .input = NODE("a", "4", "", "") PORT("p", "default-scheduler") PORT("q", "second"),
      .policy = SCHEDULERS("{use: default}, {name: second, use: default}"),
      .sql = "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name",
      .expected = "running 1; failed 1" },
    { .name = "a scheduler that has seen the other's binding leaves its pod Pending",
      .input = NODE("a", "4", "", "") POD("p", "3", "", "") POD("q", "3", AT("1s"), NAMING("second")),
      .policy = SCHEDULERS("{use: default}, {name: second, use: default}"),
      .sql = "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name",
      .expected = "running 0; pending 0" },
    { .name = "a batch queue keeps only its own pods in order",
      .input = NODE("a", "4", "", "") POD("first", "2", IS_CANARY LASTS("9s"), "")
               POD("wide", "3", IS_CANARY WITH("podsim/at: 1s, podsim/duration: 1s"), "")
               POD("behind", "1", IS_CANARY AT("2s"), "") POD("free", "1", AT("2s"), ""),
      .policy = SCHEDULERS("{use: fifo, " CANARY "}"),
      .sql = "SELECT name FROM pods WHERE scheduled_s < 5 ORDER BY 1",
      .expected = "first; free" },
    { .name = "Volcano takes its pods at its next session",
      .input = NODE("a", "4", "", "") POD("p", "1", IS_CANARY AT("100ms"), "") POD("q", "1", AT("100ms"), ""),
      .policy = SCHEDULERS("{use: gang, cacheLag: 2s, " CANARY "}"),
      .sql = "SELECT name, round(scheduled_s) FROM pods ORDER BY 1",
      .expected = "p 3; q 0" },
    { .name = "conditions that no pod meets are counted",
      .input = NODE("a", "4", "", "") POD("p", "1", "", ""),
      .policy = SCHEDULERS("{name: idle, use: default, " CANARY "}"),
      .sql = "SELECT example FROM notes WHERE text LIKE 'schedulers get no pod%'",
      .expected = "idle" },
};

static const struct scenario old_versions[] = {
    { .name = "top-level plugins, and an old name for a strategy",
      .input = TWO_NODES POD("p", "1", COUNT("3"), ""),
      .policy = OLD("v1alpha1",
                    "plugins: {score: {disabled: [{name: '*'}], "
                    "enabled: [{name: NodeResourcesMostAllocated}]}}"),
      .sql = SPREAD,
      .expected = "1" },
    { .name = "each conversion step gets a note",
      .input = TWO_NODES POD("p", "1", "", ""),
      .policy = OLD("v1alpha1",
                    "schedulerName: mine, plugins: {postFilter: {disabled: [{name: ImageLocality}]}, "
                    "unreserve: {}}, bindTimeoutSeconds: 9"),
      .sql = "SELECT substr(text, instr(text, ': ') + 2) FROM notes WHERE text LIKE 'v1alpha1%' ORDER BY 1",
      .expected = "postFilter became preScore; score plugins keep their old default weight of 1; "
                  "the top-level plugins moved into a profile; "
                  "the top-level schedulerName moved into a profile; "
                  "unreserve was dropped, because it is now part of reserve" },
    { .name = "an old plugin's arguments are converted with it",
      .input = TWO_NODES POD("p", "1", COUNT("3"), ""),
      .policy = OLD("v1beta1",
                    "profiles: [{plugins: {score: {disabled: [{name: NodeResourcesLeastAllocated}], "
                    "enabled: [{name: RequestedToCapacityRatio, weight: 9}]}},"
                    "pluginConfig: [{name: RequestedToCapacityRatio, args: {shape: [{utilization: 0, "
                    "score: 0}, {utilization: 100, score: 10}]}}]}]"),
      .sql = SPREAD,
      .expected = "1" },
    { .name = "old default weights apply; with today's, node affinity would win",
      .input = NODE("a", "100", LABELS("x: y"), "") NODE("b", "100", "", "")
               POD("full", "98", "", ", nodeName: a")
               POD("p", "1", "",
                   ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
                   "[{weight: 1, preference: {matchExpressions: [{key: x, operator: Exists}]}}]}}"),
      .policy = OLD("v1beta2",
                    "profiles: [{plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 2}]}}}]")
                SETTINGS("kubernetes.version: 1.34"),
      .sql = "SELECT node FROM pods WHERE name = 'p'",
      .expected = "b" },
    { .name = "disabling SelectorSpread leaves a pod's own constraints",
      .input = NODE("a", "100", IN_ZONE("a"), "") NODE("b", "4", IN_ZONE("b"), "")
               POD("p", "1", LABELS("app: a") COUNT("2"),
                   ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, "
                   "whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: a}}}]"),
      .policy = OLD("v1beta1", "profiles: [{plugins: {score: {disabled: [{name: SelectorSpread}]}}}]"),
      .sql = SPREAD,
      .expected = "2" },
    { .name = "disablePreemption",
      .input = NODE("a", "1", "", "") POD("low", "1", "", "") POD("high", "1", AT("1s"), ", priority: 9"),
      .policy = OLD("v1alpha1", "disablePreemption: true"),
      .sql = "SELECT count(*) FROM evictions",
      .expected = "0" },
    { .name = "the autoscaler's provider packs",
      .input = TWO_NODES POD("p", "100m", COUNT("3"), ""),
      .policy = OLD("v1alpha1", "algorithmSource: {provider: ClusterAutoscalerProvider}"),
      .sql = SPREAD,
      .expected = "1" },
    { .name = "a Policy file's priorities",
      .input = TWO_NODES POD("p", "1", COUNT("5"), ""),
      .policy = POLICY_FILE("predicates: [{name: GeneralPredicates}], "
                    "priorities: [{name: MostRequestedPriority, weight: 2}]"),
      .sql = "SELECT count(*) FROM pods GROUP BY node ORDER BY 1",
      .expected = "1; 4" },
    { .name = "a Policy file's predicates",
      .input = TWO_NODES POD("p", "1", "", ", nodeSelector: {no: such}"),
      .policy = POLICY_FILE("predicates: [{name: PodFitsResources}]"),
      .sql = "SELECT outcome FROM pods",
      .expected = "running" },
    { .name = "a plugin that is unknown is counted",
      .input = TWO_NODES POD("p", "1", "", ""),
      .policy = OLD("v1alpha1", "plugins: {filter: {enabled: [{name: NodeLabel}]}}"),
      .sql = "SELECT count(*) FROM notes WHERE kind = 'warning' AND text LIKE '%NodeLabel%'",
      .expected = "1" },
};

#define EXTENDER(fields) SCHEDULER("extenders: [{" fields "}]")
#define AT_URL(url) EXTENDER("urlPrefix: '" url "', filterVerb: f")
#define REFUSED "is not on loopback"

/* These policies are loaded but never run.  Loading a policy contacts no host. */
static const struct loading {
    const char *name, *policy, *message; /* `message` is NULL if the policy should load */
} loadings[] = {
    { .name = "localhost",
      .policy = AT_URL("http://LocalHost:8888/x/") },
    { .name = "all of 127/8",
      .policy = AT_URL("https://127.9.9.9") },
    { .name = "IPv6 loopback",
      .policy = AT_URL("http://[::1]:8888") },
    { .name = "a service's name",
      .policy = AT_URL("http://extender.invalid"),
      .message = "--allow-host extender.invalid" },
    { .name = "a name that starts like loopback",
      .policy = AT_URL("http://127.0.0.1.invalid"),
      .message = REFUSED },
    { .name = "a name that starts with localhost",
      .policy = AT_URL("http://localhost.invalid"),
      .message = REFUSED },
    { .name = "loopback as the user's name",
      .policy = AT_URL("http://localhost:secret@extender.invalid"),
      .message = "extender http://extender.invalid " REFUSED },
    { .name = "an address for documentation",
      .policy = AT_URL("http://192.0.2.1"),
      .message = REFUSED },
    { .name = "a server name does not count",
      .policy = EXTENDER("urlPrefix: 'https://192.0.2.1', tlsConfig: {serverName: localhost}"),
      .message = REFUSED },
    { .name = "another scheme",
      .policy = AT_URL("ftp://localhost"),
      .message = "write one such as http://" },
    { .name = "no scheme",
      .policy = AT_URL("localhost:8888"),
      .message = "write one such as http://" },
    { .name = "no weight",
      .policy = EXTENDER("urlPrefix: 'http://localhost', prioritizeVerb: p"),
      .message = "add weight: 1" },
    { .name = "a time-out without a unit",
      .policy = EXTENDER("urlPrefix: 'http://localhost', httpTimeout: 5"),
      .message = "httpTimeout" },
    { .name = "a time-out without a unit is in nanoseconds in a Policy file",
      .policy = POLICY_FILE("extenders: [{urlPrefix: 'http://localhost', httpTimeout: 5000000000, "
                    "enableHttps: false}]") },
    { .name = "the old spelling in a new file",
      .policy = EXTENDER("urlPrefix: 'http://localhost', enableHttps: true"),
      .message = "enableHttps" },
    { .name = "two binders",
      .policy = SCHEDULER("extenders: [{urlPrefix: 'http://localhost', bindVerb: b}, "
                          "{urlPrefix: 'http://localhost', bindVerb: b}]"),
      .message = "two extenders have a bindVerb" },
    { .name = "a core resource",
      .policy = EXTENDER("urlPrefix: 'http://localhost', managedResources: [{name: cpu}]"),
      .message = "not an extended resource" },
    { .name = "a key that is not base64",
      .policy = EXTENDER("urlPrefix: 'http://localhost', tlsConfig: {keyData: '-----'}"),
      .message = "not base64" },
    { .name = "top-level plugins in v1",
      .policy = SCHEDULER("plugins: {}"),
      .message = "plugins" },
    { .name = "a Policy file by reference",
      .policy = OLD("v1alpha1", "algorithmSource: {policy: {file: {path: p}}}"),
      .message = "give that file instead" },
    { .name = "an old file's wrong types",
      .policy = OLD("v1alpha1", "plugins: [1], pluginConfig: x, disablePreemption: true"),
      .message = "plugin" },
    { .name = "a scheduler that is listed and absent",
      .policy = SCHEDULERS("{name: ghost, qps: 1}"),
      .message = "schedulers lists ghost" },
    { .name = "two schedulers with the same name",
      .policy = SCHEDULERS("{use: default}, {use: binpack}"),
      .message = "defines the scheduler default-scheduler twice" },
    { .name = "a queue cannot be renamed",
      .policy = SCHEDULERS("{name: q, use: fifo}"),
      .message = "always named batch-queue" },
    { .name = "an entry with no scheduler",
      .policy = SCHEDULERS("{use: recorded}"),
      .message = "exactly one scheduler" },
    { .name = "a bad lag",
      .policy = SCHEDULERS("{use: default, cacheLag: soon}"),
      .message = "cacheLag: " },
};
/* clang-format on */

static void check_loading(void **state)
{
    const struct loading *row = *state;
    struct error err = { "", "" };
    struct trace *trace = trace_create();
    struct policy *policy = try_policy(row->policy, trace, &err);
    if (row->message)
        assert_contains(policy ? "it loads" : err.message, row->message);
    else
        assert_string_equal(policy ? "" : err.message, "");
    policy_destroy(policy);
    trace_destroy(trace);
}

static void check_conflicts(const struct run *run)
{
    assert_true(run->conflicts > 0);
    assert_no_rows(run,
                   "SELECT 1 WHERE " CONFLICTS " <> (SELECT count(*) FROM pods WHERE outcome = 'failed')");
    assert_no_rows(run, "SELECT 1 FROM pods WHERE outcome = 'failed' AND started_s IS NOT NULL");
    /* Each pod's namespace is named after its CPUs, and each node has 8. */
    assert_no_rows(
        run,
        "SELECT 1 FROM pods p JOIN pods o USING (node) WHERE o.scheduled_s <= p.scheduled_s AND "
        "coalesce(o.ended_s, 1e9) > p.scheduled_s GROUP BY p.pod_id HAVING sum(substr(o.namespace, 2)) > 8");
}

static void check_tight_cluster(uint64_t seed)
{
    static const char *const policies[] = {
        SCHEDULERS("{name: second, use: binpack, " CANARY "}"),
        SCHEDULERS("{name: second, use: default, cacheLag: 700ms, " CANARY "}"),
        SCHEDULERS("{use: backfill, cacheLag: 50ms, " CANARY "}"),
        SCHEDULERS("{use: gang, cacheLag: 50ms, " CANARY "}"),
    };
    struct text input = { 0 };
    text_format(&input, NODE("n", "8", COUNT("3"), ""));
    for (uint64_t pod = 0; pod < 80; pod++) {
        int cpus = 1 + (int)(hash_mix(seed, pod) % 5);
        text_format(
            &input,
            POD("p%d", "%d",
                ", namespace: c%d" LABELS("canary: '%s'") WITH("podsim/at: %ds, podsim/duration: %ds"), ""),
            (int)pod, cpus, pod % 2 ? "yes" : "no", (int)pod / 8, 2 + (int)(hash_mix(pod, seed) % 4), cpus);
    }
    check_both_paths(text_string(&input), policies[seed % ARRAY_LEN(policies)], seed, check_conflicts);
    text_release(&input);
}

int main(void)
{
    int failures = RUN_TABLE(several, check_scenario);
    failures += RUN_TABLE(old_versions, check_scenario);
    failures += RUN_TABLE(loadings, check_loading);
    failures += run_seeds("a tight cluster", 12, check_tight_cluster);
    return failures != 0;
}
