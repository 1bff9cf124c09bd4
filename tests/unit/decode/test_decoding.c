/* What a pod requests, and what is said of manifests and policies that are wrong. */
#include "input/load.h"
#include "tests/support/scenario.h"

/* clang-format off */
#define ASKS(cpu) "{resources: {requests: {cpu: " cpu "}}}"
#define SIDECAR(cpu) "{restartPolicy: Always, resources: {requests: {cpu: " cpu "}}}"

static const struct request_row { const char *name, *spec; int64_t cpu, scored_incoming, scored_resident; } requests[] = {
    { "containers add up",             "containers: [" ASKS("1") "," ASKS("250m") "]",                      1250, 1250, 1250 },
    { "a limit stands in",             "containers: [{resources: {limits: {cpu: 2}}}]",                     2000, 2000, 2000 },
    { "an explicit 0 stays",           "containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 2}}}]", 0,    0,    0 },
    { "empty containers score 100m",   "containers: [{}, {}, {}]",                                          0,    300,  300 },
    { "a large init container wins",   CPU("1") ", initContainers: [" ASKS("3") "]",                        3000, 3000, 3000 },
    { "a sidecar before an init",      CPU("1") ", initContainers: [" SIDECAR("1") "," ASKS("3") "]",       4000, 4000, 4000 },
    { "a sidecar after an init",       CPU("1") ", initContainers: [" ASKS("3") "," SIDECAR("1") "]",       3000, 3000, 3000 },
    { "overhead is added",             CPU("1") ", overhead: {cpu: 250m}",                                  1250, 1250, 1250 },
    { "pod level scores in two ways",  "containers: [{}], resources: {requests: {cpu: 2}}",                 2000, 100,  2000 },
    { "a pod limit yields to containers", CPU("1") ", resources: {limits: {cpu: 2}}",                       1000, 1000, 1000 },
};

struct mistake { const char *name, *text, *place, *cause; };

static const struct mistake manifests[] = {
    { "a quantity",        "kind: Node\nmetadata: {name: n}\nstatus:\n  allocatable:\n    memory: 4GB\n", "test:5: Node n", "\"4GB\" is not a quantity" },
    { "the same in JSON",  "{\"kind\": \"Node\",\n\"metadata\": {\"name\": \"n\"},\n\"status\": {\"capacity\": {\"cpu\": \"x\"}}}", "test:3", "not a quantity" },
    { "broken JSON",       "{\"kind\": \"Node\",\n\"metadata\": {\"name\" \"n\"}}", "test:2", "not valid JSON" },
    { "cut-off JSON",      "{\"kind\": \"Namespace\", \"metadata\": {\"name\": \"n\"}}\n{\"kind\": \n", "test:3", "not valid JSON" },
    { "broken YAML",       "kind: Node\nmetadata:\n  name: n\n labels: x\n", "test:4", "not valid YAML" },
    { "a missing ---",     "kind: Node\nmetadata: {name: n}\nkind: Pod\n", "test:3", "put --- between" },
    { "an alias loop",     "kind: Node\nmetadata: &m {name: n, x: *m}\n", "test:", "alias" },
    { "a duration",        NODE("n", "1", "", "") POD("p", "1", AT("10"), ""), "test:4: Pod p", "write a number with a unit" },
    { "until before at",   POD("p", "1", WITH("podsim/at: 2s, podsim/until: 1s"), ""), "test:2", "before podsim/at" },
    { "an annotation",     POD("p", "1", WITH("podsim/durration: 2s"), ""), "test:2", "podsim/durration is unknown" },
    { "a count",           POD("p", "1", WITH("podsim/count: many"), ""), "test:2", "whole number" },
    { "no name",           "kind: Pod\nspec: {" CPU("1") "}", "test:1", "metadata.name" },
    { "no containers",     OBJ("Pod", "p", "", ""), "test:2", "no containers" },
    { "a kind's case",     OBJ("node", "n", "", ""), "test:2", "write Node" },
    { "a kind's letters",  OBJ("Ｎode", "n", "", ""), "test:2", "ASCII letters" },
    { "a kind's plural",   OBJ("Jobs", "j", "", ""), "test:2", "write Job" },
    { "a timestamp",       NODE("n", "1", ", creationTimestamp: 01/02/2026", ""), "test:2", "creationTimestamp is" },
    { "until on a template", WORKLOAD("Job", "", TEMPLATE("1", WITH("podsim/until: 1s"), "")), "test:2", "move it to the workload" },
    { "a resource",        OBJ("Pod", "p", "", ", spec: {containers: [{resources: {requests: {CPU: 1}}}]}"), "test:2", "\"CPU\" is not a resource" },
    { "a list's form",     POD("p", "1", "", ", tolerations: {key: a}"), "test:2", "spec.tolerations has the wrong form" },
    { "an effect",         NODE("n", "1", "", ", spec: {taints: [{key: a, effect: noschedule}]}"), "test:2", "NoSchedule" },
    { "a pasted space",    "kind: Pod\nmetadata: {name: p}\n\u00a0\u00a0spec: {}", "test:3", "no-break space" },
    { "no kind",           "Kind: Pod\nmetadata: {name: p}", "test:1", "has no kind" },
    { "a time as a label", POD("p", "1", ", labels: {podsim/at: 1s}", ""), "test:2", "move it to the annotations" },
    { "our prefix",        POD("p", "1", WITH("podsim.io/at: 1s"), ""), "test:2", "podsim.io/at is unknown" },
    { "a gang above its Job", WORKLOAD("Job", WITH("podsim/gang-minimum: 5"), "parallelism: 4, " TEMPLATE("1", "", "")), "test:2", "from 1 to 4" },
    { "a gang above its completions", WORKLOAD("Job", WITH("podsim/gang-minimum: 4"), "parallelism: 4, completions: 3, " TEMPLATE("1", "", "")), "test:2", "from 1 to 3" },
    { "replicas",          WORKLOAD("Deployment", "", "replicas: -1, " TEMPLATE("1", "", "")), "test:2", "replicas is -1" },
};

#define PLUGINS(sets) SCHEDULER("profiles: [{plugins: {" sets "}}]")
#define ARGS(plugin, args) SCHEDULER("profiles: [{pluginConfig: [{name: " plugin ", args: {" args "}}]}]")

static const struct mistake policies[] = {
    { "an unknown field",    "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n\nProfiles: []", "policy:4", "unknown field Profiles" },
    { "an unknown version",  "{apiVersion: kubescheduler.config.k8s.io/v9, kind: KubeSchedulerConfiguration}", "policy:1", "no version of this kind" },
    { "a mistyped plugin",   PLUGINS("score: {enabled: [{name: NodeResourceFit}]}"), "policy:2", "did you mean NodeResourcesFit?" },
    { "a point it lacks",    PLUGINS("filter: {enabled: [{name: ImageLocality}]}"), "policy:2", "has no filter stage" },
    { "enabled twice",       PLUGINS("score: {enabled: [{name: ImageLocality}, {name: ImageLocality}]}"), "policy:2", "twice" },
    { "no queue sort",       PLUGINS("multiPoint: {disabled: [{name: '*'}]}"), "policy:2", "PrioritySort" },
    { "no pre-filter",       PLUGINS("preFilter: {disabled: [{name: NodePorts}]}"), "policy:2", "without its preFilter" },
    { "a strategy's type",   ARGS("NodeResourcesFit", "scoringStrategy: {}"), "policy:2", "scoringStrategy.type is missing" },
    { "a ratio's shape",     ARGS("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"), "policy:2", "shape" },
    { "an argument",         ARGS("InterPodAffinity", "hardWeight: 2"), "policy:2", "unknown field InterPodAffinity.hardWeight" },
    { "a range",             SCHEDULER("percentageOfNodesToScore: 101"), "policy:2", "from 0 to 100" },
    { "two of a name",       SCHEDULER("profiles: [{schedulerName: s}, {schedulerName: s}]"), "policy:2", "two profiles" },
    { "a setting",           SETTINGS("scheduler: {qsp: 5}"), "policy:2", "did you mean scheduler.qps?" },
    { "a cycle of no time",  SETTINGS("scheduler.cycle: 0s"), "policy:2", "out of range" },
    { "a reserve",           POLICY("tiers: [{name: t, reserve: {cpu: 120%}}]"), "policy:2", "up to 100%" },
    { "a fault's scheduler", SETTINGS("faults.scheduler: other"), "faults.scheduler", "no such scheduler" },
};
/* clang-format on */

static void check_requests(void **state)
{
    const struct request_row *row = *state;
    struct text manifest = { 0 };
    text_format(&manifest, OBJ("Pod", "p", "", ", spec: {%s}"), row->spec);
    struct trace *trace = trace_of(text_string(&manifest));
    const struct requests *found = trace->demand.tasks.at[0].shape->spec->requests;
    assert_int_equal(amount_of(found->needs, RESOURCE_CPU), row->cpu);
    assert_int_equal(found->scored_incoming[RESOURCE_CPU], row->scored_incoming);
    assert_int_equal(found->scored_resident[RESOURCE_CPU], row->scored_resident);
    trace_destroy(trace);
    text_release(&manifest);
}

static void check_manifest(void **state)
{
    const struct mistake *row = *state;
    struct error err;
    assert_null(trace_load_text("test", row->text, &err));
    assert_contains(err.message, row->place);
    assert_contains(err.message, row->cause);
}

static void check_policy(void **state)
{
    const struct mistake *row = *state;
    struct error err;
    struct trace *trace = trace_create();
    assert_null(try_policy(row->text, trace, &err));
    assert_contains(err.message, row->place);
    assert_contains(err.message, row->cause);
    trace_destroy(trace);
}

int main(void)
{
    return RUN_TABLE(requests, check_requests) | RUN_TABLE(manifests, check_manifest) |
           RUN_TABLE(policies, check_policy);
}
