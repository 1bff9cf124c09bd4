/* A pod's effective requests, and the error messages for invalid manifests and policies. */
#include "input/load.h"
#include "tests/support/scenario.h"

/* clang-format off */
#define ASKS(cpu) "{resources: {requests: {cpu: " cpu "}}}"
#define SIDECAR(cpu) "{restartPolicy: Always, resources: {requests: {cpu: " cpu "}}}"

static const struct request_row {
    const char *name, *spec;
    int64_t cpu, scored_incoming, scored_resident;
} requests[] = {
    { .name = "containers add up",
      .spec = "containers: [" ASKS("1") "," ASKS("250m") "]",
      .cpu = 1250,
      .scored_incoming = 1250,
      .scored_resident = 1250 },
    { .name = "a missing request defaults to the limit",
      .spec = "containers: [{resources: {limits: {cpu: 2}}}]",
      .cpu = 2000,
      .scored_incoming = 2000,
      .scored_resident = 2000 },
    { .name = "an explicit 0 stays",
      .spec = "containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 2}}}]",
      .cpu = 0,
      .scored_incoming = 0,
      .scored_resident = 0 },
    { .name = "empty containers score 100m",
      .spec = "containers: [{}, {}, {}]",
      .cpu = 0,
      .scored_incoming = 300,
      .scored_resident = 300 },
    { .name = "a large init container wins",
      .spec = CPU("1") ", initContainers: [" ASKS("3") "]",
      .cpu = 3000,
      .scored_incoming = 3000,
      .scored_resident = 3000 },
    { .name = "a sidecar before an init",
      .spec = CPU("1") ", initContainers: [" SIDECAR("1") "," ASKS("3") "]",
      .cpu = 4000,
      .scored_incoming = 4000,
      .scored_resident = 4000 },
    { .name = "a sidecar after an init",
      .spec = CPU("1") ", initContainers: [" ASKS("3") "," SIDECAR("1") "]",
      .cpu = 3000,
      .scored_incoming = 3000,
      .scored_resident = 3000 },
    { .name = "overhead is added",
      .spec = CPU("1") ", overhead: {cpu: 250m}",
      .cpu = 1250,
      .scored_incoming = 1250,
      .scored_resident = 1250 },
    { .name = "pod-level requests are scored only once the pod is on a node",
      .spec = "containers: [{}], resources: {requests: {cpu: 2}}",
      .cpu = 2000,
      .scored_incoming = 100,
      .scored_resident = 2000 },
    { .name = "container requests take precedence over a pod-level limit",
      .spec = CPU("1") ", resources: {limits: {cpu: 2}}",
      .cpu = 1000,
      .scored_incoming = 1000,
      .scored_resident = 1000 },
};

struct mistake { const char *name, *text, *place, *cause; };

static const struct mistake manifests[] = {
    { .name = "a quantity",
      .text = "kind: Node\nmetadata: {name: n}\nstatus:\n  allocatable:\n    memory: 4GB\n",
      .place = "test:5: Node n",
      .cause = "\"4GB\" is not a quantity" },
    { .name = "a quantity in JSON",
      .text = "{\"kind\": \"Node\",\n\"metadata\": {\"name\": \"n\"},\n\"status\": {\"capacity\": "
              "{\"cpu\": \"x\"}}}",
      .place = "test:3",
      .cause = "not a quantity" },
    { .name = "broken JSON",
      .text = "{\"kind\": \"Node\",\n\"metadata\": {\"name\" \"n\"}}",
      .place = "test:2",
      .cause = "not valid JSON" },
    { .name = "cut-off JSON",
      .text = "{\"kind\": \"Namespace\", \"metadata\": {\"name\": \"n\"}}\n{\"kind\": \n",
      .place = "test:3",
      .cause = "not valid JSON" },
    { .name = "broken YAML",
      .text = "kind: Node\nmetadata:\n  name: n\n labels: x\n",
      .place = "test:4",
      .cause = "not valid YAML" },
    { .name = "a missing ---",
      .text = "kind: Node\nmetadata: {name: n}\nkind: Pod\n",
      .place = "test:3",
      .cause = "put --- between" },
    { .name = "an alias loop",
      .text = "kind: Node\nmetadata: &m {name: n, x: *m}\n",
      .place = "test:",
      .cause = "alias" },
    { .name = "a duration",
      .text = NODE("n", "1", "", "") POD("p", "1", AT("10"), ""),
      .place = "test:4: Pod p",
      .cause = "write a number with a unit" },
    { .name = "until before at",
      .text = POD("p", "1", WITH("podsim/at: 2s, podsim/until: 1s"), ""),
      .place = "test:2",
      .cause = "before podsim/at" },
    { .name = "an annotation",
      .text = POD("p", "1", WITH("podsim/durration: 2s"), ""),
      .place = "test:2",
      .cause = "podsim/durration is unknown" },
    { .name = "a count",
      .text = POD("p", "1", WITH("podsim/count: many"), ""),
      .place = "test:2",
      .cause = "whole number" },
    { .name = "no name",
      .text = "kind: Pod\nspec: {" CPU("1") "}",
      .place = "test:1",
      .cause = "metadata.name" },
    { .name = "no containers",
      .text = OBJ("Pod", "p", "", ""),
      .place = "test:2",
      .cause = "no containers" },
    { .name = "a kind's case",
      .text = OBJ("node", "n", "", ""),
      .place = "test:2",
      .cause = "write Node" },
    { .name = "a kind with a letter outside ASCII",
      .text = OBJ("Ｎode", "n", "", ""),
      .place = "test:2",
      .cause = "ASCII letters" },
    { .name = "a kind's plural",
      .text = OBJ("Jobs", "j", "", ""),
      .place = "test:2",
      .cause = "write Job" },
    { .name = "a timestamp",
      .text = NODE("n", "1", ", creationTimestamp: 01/02/2026", ""),
      .place = "test:2",
      .cause = "creationTimestamp is" },
    { .name = "until on a template",
      .text = WORKLOAD("Job", "", TEMPLATE("1", WITH("podsim/until: 1s"), "")),
      .place = "test:2",
      .cause = "move it to the workload" },
    { .name = "a resource",
      .text = OBJ("Pod", "p", "", ", spec: {containers: [{resources: {requests: {CPU: 1}}}]}"),
      .place = "test:2",
      .cause = "\"CPU\" is not a resource" },
    { .name = "a list's form",
      .text = POD("p", "1", "", ", tolerations: {key: a}"),
      .place = "test:2",
      .cause = "spec.tolerations has the wrong form" },
    { .name = "an effect",
      .text = NODE("n", "1", "", ", spec: {taints: [{key: a, effect: noschedule}]}"),
      .place = "test:2",
      .cause = "NoSchedule" },
    { .name = "a pasted space",
      .text = "kind: Pod\nmetadata: {name: p}\n\u00a0\u00a0spec: {}",
      .place = "test:3",
      .cause = "no-break space" },
    { .name = "no kind",
      .text = "Kind: Pod\nmetadata: {name: p}",
      .place = "test:1",
      .cause = "has no kind" },
    { .name = "a time as a label",
      .text = POD("p", "1", ", labels: {podsim/at: 1s}", ""),
      .place = "test:2",
      .cause = "move it to the annotations" },
    { .name = "a wrong prefix for a podsim annotation",
      .text = POD("p", "1", WITH("podsim.io/at: 1s"), ""),
      .place = "test:2",
      .cause = "podsim.io/at is unknown" },
    { .name = "a gang minimum above the Job's parallelism",
      .text = WORKLOAD("Job", WITH("podsim/gang-minimum: 5"), "parallelism: 4, " TEMPLATE("1", "", "")),
      .place = "test:2",
      .cause = "from 1 to 4" },
    { .name = "a gang minimum above the Job's completions",
      .text = WORKLOAD("Job", WITH("podsim/gang-minimum: 4"),
                       "parallelism: 4, completions: 3, " TEMPLATE("1", "", "")),
      .place = "test:2",
      .cause = "from 1 to 3" },
    { .name = "replicas",
      .text = WORKLOAD("Deployment", "", "replicas: -1, " TEMPLATE("1", "", "")),
      .place = "test:2",
      .cause = "replicas is -1" },
};

#define PLUGINS(sets) SCHEDULER("profiles: [{plugins: {" sets "}}]")
#define ARGS(plugin, args) SCHEDULER("profiles: [{pluginConfig: [{name: " plugin ", args: {" args "}}]}]")

static const struct mistake policies[] = {
    { .name = "an unknown field",
      .text = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n\nProfiles: []",
      .place = "policy:4",
      .cause = "unknown field Profiles" },
    { .name = "an unknown version",
      .text = "{apiVersion: kubescheduler.config.k8s.io/v9, kind: KubeSchedulerConfiguration}",
      .place = "policy:1",
      .cause = "not a known version of KubeSchedulerConfiguration" },
    { .name = "a mistyped plugin",
      .text = PLUGINS("score: {enabled: [{name: NodeResourceFit}]}"),
      .place = "policy:2",
      .cause = "did you mean NodeResourcesFit?" },
    { .name = "an unknown plugin, without ignoreUnknownPlugins",
      .text = SETTINGS("scheduler.ignoreUnknownPlugins: false")
              PLUGINS("filter: {enabled: [{name: HomeMade}]}"),
      .place = "policy:4",
      .cause = "HomeMade" },
    { .name = "a plugin at an extension point that it lacks",
      .text = PLUGINS("filter: {enabled: [{name: ImageLocality}]}"),
      .place = "policy:2",
      .cause = "has no filter stage" },
    { .name = "enabled twice",
      .text = PLUGINS("score: {enabled: [{name: ImageLocality}, {name: ImageLocality}]}"),
      .place = "policy:2",
      .cause = "twice" },
    { .name = "no queue sort",
      .text = PLUGINS("multiPoint: {disabled: [{name: '*'}]}"),
      .place = "policy:2",
      .cause = "PrioritySort" },
    { .name = "no pre-filter",
      .text = PLUGINS("preFilter: {disabled: [{name: NodePorts}]}"),
      .place = "policy:2",
      .cause = "without its preFilter" },
    { .name = "a strategy's type",
      .text = ARGS("NodeResourcesFit", "scoringStrategy: {}"),
      .place = "policy:2",
      .cause = "scoringStrategy.type is missing" },
    { .name = "a ratio's shape",
      .text = ARGS("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"),
      .place = "policy:2",
      .cause = "shape" },
    { .name = "an argument",
      .text = ARGS("InterPodAffinity", "hardWeight: 2"),
      .place = "policy:2",
      .cause = "unknown field InterPodAffinity.hardWeight" },
    { .name = "a range",
      .text = SCHEDULER("percentageOfNodesToScore: 101"),
      .place = "policy:2",
      .cause = "from 0 to 100" },
    { .name = "two profiles with the same name",
      .text = SCHEDULER("profiles: [{schedulerName: s}, {schedulerName: s}]"),
      .place = "policy:2",
      .cause = "two profiles" },
    { .name = "a setting",
      .text = SETTINGS("scheduler: {qsp: 5}"),
      .place = "policy:2",
      .cause = "did you mean scheduler.qps?" },
    { .name = "a scheduling cycle of 0s",
      .text = SETTINGS("scheduler.cycle: 0s"),
      .place = "policy:2",
      .cause = "out of range" },
    { .name = "a reserve",
      .text = POLICY("tiers: [{name: t, reserve: {cpu: 120%}}]"),
      .place = "policy:2",
      .cause = "up to 100%" },
    { .name = "a fault's scheduler",
      .text = SETTINGS("faults.scheduler: other"),
      .place = "faults.scheduler",
      .cause = "no such scheduler" },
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
    int failures = RUN_TABLE(requests, check_requests);
    failures += RUN_TABLE(manifests, check_manifest);
    failures += RUN_TABLE(policies, check_policy);
    return failures != 0;
}
