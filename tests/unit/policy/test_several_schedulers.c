/* test_schedulers.c - several schedulers in one run, older layouts, and which extenders may be contacted */
#include "base/hash.h"
#include "tests/support/properties.h"

/* clang-format off */
#define SCHEDULERS(list) POLICY("schedulers: [" list "]")
#define CANARY "selector: {matchLabels: {canary: 'yes'}}"
#define IS_CANARY LABELS("canary: 'yes'")
#define NAMING(scheduler) ", schedulerName: " scheduler
#define COUNT(n) WITH("podsim/count: " n)
#define OLD(version, body) "---\n{apiVersion: kubescheduler.config.k8s.io/" version ", kind: KubeSchedulerConfiguration, " body "}\n"
#define POLICY_FILE(body) "---\n{apiVersion: v1, kind: Policy, " body "}\n"
#define TWO_NODES NODE("a", "4", "", "") NODE("b", "4", "", "")
#define SPREAD "SELECT count(DISTINCT node) FROM pods"
#define CONFLICTS "(SELECT value FROM summary WHERE metric = 'scheduler.conflicts')"
#define PORT(name, scheduler) OBJ("Pod", name, "", ", spec: {containers: [{ports: [{hostPort: 80}]}]" NAMING(scheduler) "}")

static const struct scenario several[] = {
    { "a selector gives a new scheduler some pods, and the default the rest",
      TWO_NODES POD("old", "100m", COUNT("2"), "") POD("new", "100m", IS_CANARY WITH("podsim/count: 4, podsim/at: 1s"), ""),
      SCHEDULERS("{name: packer, use: binpack, " CANARY "}"),
      "SELECT substr(name, 1, 3), count(DISTINCT node) FROM pods GROUP BY 1", "new 1; old 2" },
    { "so does a namespace", NODE("a", "4", "", "") POD("p", "1", ", namespace: lab", "") POD("q", "1", "", ""),
      SCHEDULERS("{name: slow, use: default, namespaces: [lab], cacheLag: 2s}"), "SELECT name, scheduled_s FROM pods ORDER BY 1", "p 2.005; q 0.005" },
    { "a pod may name it", NODE("a", "4", "", "") POD("p", "1", "", NAMING("slow")) POD("q", "1", "", NAMING("none")),
      SCHEDULERS("{use: default}, {name: slow, use: default, cacheLag: 2s}"), "SELECT name FROM pods WHERE scheduled_s = 2.005 OR node IS NULL", "p; q" },
    { "each has its own request limit", NODE("a", "4", "", "") POD("p", "1m", IS_CANARY COUNT("3"), "") POD("q", "1m", COUNT("3"), ""),
      SCHEDULERS("{name: slow, use: default, qps: 1, burst: 1, " CANARY "}"),
      "SELECT round(max(scheduled_s)) FROM pods GROUP BY substr(name, 1, 1)", "2; 0" },
    { "two that pick the same room conflict", NODE("a", "4", "", "") POD("p", "3", "", "") POD("q", "3", "", NAMING("second")),
      SCHEDULERS("{use: default}, {name: second, use: default}"), "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name", "running 1; failed 1" },
    { "or the same host port", NODE("a", "4", "", "") PORT("p", "default-scheduler") PORT("q", "second"),
      SCHEDULERS("{use: default}, {name: second, use: default}"), "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name", "running 1; failed 1" },
    { "one that has seen the other's binding waits", NODE("a", "4", "", "") POD("p", "3", "", "") POD("q", "3", AT("1s"), NAMING("second")),
      SCHEDULERS("{use: default}, {name: second, use: default}"), "SELECT outcome, " CONFLICTS " FROM pods ORDER BY name", "running 0; pending 0" },
    { "a batch queue holds only its own pods in line",
      NODE("a", "4", "", "") POD("first", "2", IS_CANARY LASTS("9s"), "") POD("wide", "3", IS_CANARY WITH("podsim/at: 1s, podsim/duration: 1s"), "")
      POD("behind", "1", IS_CANARY AT("2s"), "") POD("free", "1", AT("2s"), ""),
      SCHEDULERS("{use: fifo, " CANARY "}"), "SELECT name FROM pods WHERE scheduled_s < 5 ORDER BY 1", "first; free" },
    { "Volcano takes its pods at its next session", NODE("a", "4", "", "") POD("p", "1", IS_CANARY AT("100ms"), "") POD("q", "1", AT("100ms"), ""),
      SCHEDULERS("{use: gang, cacheLag: 2s, " CANARY "}"), "SELECT name, round(scheduled_s) FROM pods ORDER BY 1", "p 3; q 0" },
    { "conditions that no pod meets are counted", NODE("a", "4", "", "") POD("p", "1", "", ""),
      SCHEDULERS("{name: idle, use: default, " CANARY "}"), "SELECT example FROM notes WHERE text LIKE 'schedulers get no pod%'", "idle" },
};

static const struct scenario old_layouts[] = {
    { "top-level plugins, and an old name for a strategy", TWO_NODES POD("p", "1", COUNT("3"), ""),
      OLD("v1alpha1", "plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeResourcesMostAllocated}]}}"), SPREAD, "1" },
    { "each step is told", TWO_NODES POD("p", "1", "", ""),
      OLD("v1alpha1", "schedulerName: mine, plugins: {postFilter: {disabled: [{name: ImageLocality}]}, unreserve: {}}, bindTimeoutSeconds: 9"),
      "SELECT substr(text, 33) FROM notes WHERE text LIKE 'v1alpha1%' ORDER BY 1",
      "postFilter is today's preScore; score weights default to 1, as they did then; the top-level plugins is that of the only profile; "
      "the top-level schedulerName is that of the only profile; unreserve is part of reserve" },
    { "an old plugin's arguments go with it", TWO_NODES POD("p", "1", COUNT("3"), ""),
      OLD("v1beta1", "profiles: [{plugins: {score: {disabled: [{name: NodeResourcesLeastAllocated}], enabled: [{name: RequestedToCapacityRatio, weight: 9}]}},"
                     "pluginConfig: [{name: RequestedToCapacityRatio, args: {shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]}}]}]"), SPREAD, "1" },
    { "the weights of the time, without which the preference would win",
      NODE("a", "100", LABELS("x: y"), "") NODE("b", "100", "", "") POD("full", "98", "", ", nodeName: a")
      POD("p", "1", "", ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: x, operator: Exists}]}}]}}"),
      OLD("v1beta2", "profiles: [{plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 2}]}}}]"), "SELECT node FROM pods WHERE name = 'p'", "b" },
    { "disabling SelectorSpread leaves a pod's own constraints",
      NODE("a", "100", IN_ZONE("a"), "") NODE("b", "4", IN_ZONE("b"), "") POD("p", "1", LABELS("app: a") COUNT("2"),
      ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: a}}}]"),
      OLD("v1beta1", "profiles: [{plugins: {score: {disabled: [{name: SelectorSpread}]}}}]"), SPREAD, "2" },
    { "disablePreemption", NODE("a", "1", "", "") POD("low", "1", "", "") POD("high", "1", AT("1s"), ", priority: 9"),
      OLD("v1alpha1", "disablePreemption: true"), "SELECT count(*) FROM evictions", "0" },
    { "the autoscaler's provider packs", TWO_NODES POD("p", "100m", COUNT("3"), ""),
      OLD("v1alpha1", "algorithmSource: {provider: ClusterAutoscalerProvider}"), SPREAD, "1" },
    { "a Policy file's priorities", TWO_NODES POD("p", "1", COUNT("5"), ""),
      POLICY_FILE("predicates: [{name: GeneralPredicates}], priorities: [{name: MostRequestedPriority, weight: 2}]"),
      "SELECT count(*) FROM pods GROUP BY node ORDER BY 1", "1; 4" },
    { "and its predicates", TWO_NODES POD("p", "1", "", ", nodeSelector: {no: such}"),
      POLICY_FILE("predicates: [{name: PodFitsResources}]"), "SELECT outcome FROM pods", "running" },
    { "a plugin that is unknown is counted", TWO_NODES POD("p", "1", "", ""),
      OLD("v1alpha1", "plugins: {filter: {enabled: [{name: NodeLabel}]}}"), "SELECT count(*) FROM notes WHERE kind = 'warning' AND text LIKE '%NodeLabel%'", "1" },
};

#define EXTENDER(fields) SCHEDULER("extenders: [{" fields "}]")
#define AT_URL(url) EXTENDER("urlPrefix: '" url "', filterVerb: f")
#define REFUSED "is not on loopback"

/* These are only loaded, which contacts nothing, and never run. */
static const struct loading {
    const char *name, *policy, *message; /* NULL if it loads */
} loadings[] = {
    { "localhost", AT_URL("http://LocalHost:8888/x/"), NULL },
    { "all of 127/8", AT_URL("https://127.9.9.9"), NULL },
    { "IPv6 loopback", AT_URL("http://[::1]:8888"), NULL },
    { "a service's name", AT_URL("http://extender.invalid"), "--allow-host extender.invalid" },
    { "a name that starts like loopback", AT_URL("http://127.0.0.1.invalid"), REFUSED },
    { "one under localhost", AT_URL("http://localhost.invalid"), REFUSED },
    { "loopback as the user's name", AT_URL("http://localhost:secret@extender.invalid"), "extender http://extender.invalid " REFUSED },
    { "an address for documentation", AT_URL("http://192.0.2.1"), REFUSED },
    { "a server name does not count", EXTENDER("urlPrefix: 'https://192.0.2.1', tlsConfig: {serverName: localhost}"), REFUSED },
    { "another scheme", AT_URL("ftp://localhost"), "write one such as http://" },
    { "no scheme", AT_URL("localhost:8888"), "write one such as http://" },
    { "no weight", EXTENDER("urlPrefix: 'http://localhost', prioritizeVerb: p"), "add weight: 1" },
    { "a time-out without a unit", EXTENDER("urlPrefix: 'http://localhost', httpTimeout: 5"), "httpTimeout" },
    { "which is nanoseconds in a Policy file", POLICY_FILE("extenders: [{urlPrefix: 'http://localhost', httpTimeout: 5000000000, enableHttps: false}]"), NULL },
    { "the old spelling in a new file", EXTENDER("urlPrefix: 'http://localhost', enableHttps: true"), "enableHttps" },
    { "two binders", SCHEDULER("extenders: [{urlPrefix: 'http://localhost', bindVerb: b}, {urlPrefix: 'http://localhost', bindVerb: b}]"), "two extenders have a bindVerb" },
    { "a core resource", EXTENDER("urlPrefix: 'http://localhost', managedResources: [{name: cpu}]"), "not an extended resource" },
    { "a key that is not base64", EXTENDER("urlPrefix: 'http://localhost', tlsConfig: {keyData: '-----'}"), "not base64" },
    { "top-level plugins in v1", SCHEDULER("plugins: {}"), "plugins" },
    { "a Policy file by reference", OLD("v1alpha1", "algorithmSource: {policy: {file: {path: p}}}"), "give that file instead" },
    { "an old file's wrong types", OLD("v1alpha1", "plugins: [1], pluginConfig: x, disablePreemption: true"), "plugin" },
    { "a scheduler that is listed and absent", SCHEDULERS("{name: ghost, qps: 1}"), "schedulers lists ghost" },
    { "one without a name of its own", SCHEDULERS("{use: default}, {use: binpack}"), "two parts of the policy are the scheduler" },
    { "a queue cannot be renamed", SCHEDULERS("{name: q, use: fifo}"), "always named batch-queue" },
    { "an entry with no scheduler", SCHEDULERS("{use: recorded}"), "exactly one scheduler" },
    { "a bad lag", SCHEDULERS("{use: default, cacheLag: soon}"), "cacheLag: " },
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
    return RUN_TABLE(several, check_scenario) | RUN_TABLE(old_layouts, check_scenario) |
           RUN_TABLE(loadings, check_loading) | run_seeds("a tight cluster", 12, check_tight_cluster);
}
