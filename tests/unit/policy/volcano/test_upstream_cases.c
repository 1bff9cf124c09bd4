/* The cases of Volcano's own unit tests, with v1.15's results.  Each gives a cluster, runs one session, and
 * checks what the session binds and evicts. */
#include <math.h>

#include "policy/kube/framework/config.h"
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define HOST(name, room, meta) OBJ("Node", name, meta, ", status: {allocatable: {" room "}}")
#define N(name, cpu, memory) HOST(name, "cpu: " cpu ", memory: " memory ", pods: 10", "")
#define QUEUE(name, spec) VOLCANO_QUEUE_OF(name, spec)
#define UP_TO(cpu, memory) "capability: {cpu: " cpu ", memory: " memory "}"
#define GROUP(name, queue, minimum, more) \
    CUSTOM("scheduling.volcano.sh/v1beta1", "PodGroup", name, "", \
           "queue: " queue ", minMember: " minimum more)
#define NEEDS(cpu, memory) ", minResources: {cpu: " cpu ", memory: " memory "}"
#define CLASSES \
    OBJ("PriorityClass", "low", "", ", value: 10") OBJ("PriorityClass", "high", "", ", value: 100000")
#define LOW ", priorityClassName: low"
#define HIGH ", priorityClassName: high"
#define TASK(name, group, requests, notes, more) \
    OBJ("Pod", name, LABELS("app: a") WITH("scheduling.k8s.io/group-name: " group notes), \
        ", spec: {containers: [{name: c, resources: {requests: {" requests "}}}]" more "}")
#define T(name, group, cpu, memory, more) TASK(name, group, "cpu: " cpu ", memory: " memory, "", more)
#define SAFE(name, group, cpu, memory, more) \
    TASK(name, group, "cpu: " cpu ", memory: " memory, ", volcano.sh/preemptable: 'false'", more)
#define IN_ROLE(name, role) \
    TASK(name, "g1", "cpu: 1, memory: 1G", ", volcano.sh/task-spec: " role, \
         ", nodeSelector: {role: " role "}")
#define ON(node) ", nodeName: " node
#define APART \
    ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" \
    "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}}"
#define BRANCH(name, path, weights) \
    CUSTOM("scheduling.volcano.sh/v1beta1", "Queue", name, \
           WITH("volcano.sh/hierarchy: " path ", volcano.sh/hierarchy-weights: " weights), "") \
    GROUP(name, name, "0", "")
#define TEN(name, requests) TASK(name, name, requests, ", podsim/count: 10", "")

/* One tier, in which only the functions that each test names are on. */
#define CONF(actions, plugins) \
    "{actions: '" actions "', tiers: [{plugins: [" plugins "]}]}\n" SETTINGS("volcano.period: 1h")
#define ONLY_ORDER \
    "enabledOverused: false, enabledAllocatable: false, enablePreemptive: false, enableReclaimable: false"
#define SETUP_A \
    CONF("allocate", \
         "{name: gang}, {name: drf}, {name: proportion, enabledOverused: false}, {name: predicates}, " \
         "{name: nodeorder}")
#define SETUP_F \
    CONF("allocate", \
         "{name: drf}, {name: proportion, " ONLY_ORDER "}, {name: predicates}, {name: nodeorder}")
#define SETUP_P \
    CONF("preempt", \
         "{name: conformance}, {name: gang, enableJobOrder: false}, {name: priority}, {name: proportion}")
#define SETUP_R \
    CONF("reclaim", \
         "{name: conformance}, {name: gang, enableJobOrder: false}, " \
         "{name: proportion, enabledOverused: false, enablePreemptive: false}")
#define SETUP_Q(switches) CONF("enqueue, allocate", "{name: proportion, enableQueueOrder: false" switches "}")
#define SETUP_C \
    CONF("allocate, reclaim", \
         "{name: capacity}, {name: predicates}, " \
         "{name: gang, enableJobOrder: false, enableJobReady: false, enableJobPipelined: false, " \
         "enableReclaimable: false}")

#define ACTS "SELECT name, node FROM pods WHERE NOT in_place AND scheduled_s < 10 " \
    "UNION ALL SELECT 'evict', name FROM evictions WHERE time_s < 10 "
#define AND_PIPELINED \
    "UNION ALL SELECT 'pipelined', substr(message, instr(message, 'Pod default/') + 12, 1) || ' ' || " \
    "substr(message, instr(message, 'assigned to ') + 12, 2) FROM job_causes " \
    "WHERE cause = 'waiting for victims' "
#define REFUSALS \
    "SELECT name, substr(message, instr(message, 'says: ') + 6) FROM job_causes " \
    "WHERE cause IN ('shortage', 'queue quota')"
#define SORTED "ORDER BY 1, 2"

#define TWO_FULL_QUEUES(c_memory) \
    N("n1", "2", "2G") N("n2", "2", "2G") QUEUE("q1", UP_TO("2", "2G")) QUEUE("q2", UP_TO("3", "3G")) \
    GROUP("g1", "q1", "1", NEEDS("1", "2G")) T("a", "g1", "1", "2G", ON("n1")) \
    GROUP("g2", "q2", "1", NEEDS("2", "1G")) T("b", "g2", "2", "1G", ON("n2")) \
    GROUP("g3", "q1", "1", NEEDS("1", c_memory)) T("c", "g3", "1", c_memory, "")
#define TWO_HOSTS N("n1", "2", "4Gi") N("n2", "2", "4Gi")
#define TWO_QUEUES QUEUE("q1", "") QUEUE("q2", "")

static const struct scenario scenarios[] = {
    { .name = "1: one job's two tasks share a node",
      .input = N("n1", "2", "4Gi") GROUP("g1", "default", "0", "") T("a", "g1", "1", "1G", "")
               T("b", "g1", "1", "1G", ""),
      .policy = SETUP_A,
      .sql = ACTS SORTED,
      .expected = "a n1; b n1" },
    { .name = "2: two queues take turns",
      .input = N("n1", "2", "4G") TWO_QUEUES GROUP("g1", "q1", "0", "") GROUP("g2", "q2", "0", "")
               T("a1", "g1", "1", "1G", "") T("a2", "g1", "1", "1G", "") T("b1", "g2", "1", "1G", "")
               T("b2", "g2", "1", "1G", ""),
      .policy = SETUP_A,
      .sql = ACTS SORTED,
      .expected = "a1 n1; b1 n1" },
    { .name = "3: a queue that cannot be served blocks no other",
      .input = N("n1", "2", "4G") TWO_QUEUES GROUP("g1", "q1", "0", "") GROUP("g2", "q2", "0", "")
               T("a", "g1", "3", "1G", "") T("b", "g2", "1", "1G", ""),
      .policy = SETUP_A,
      .sql = ACTS SORTED,
      .expected = "b n1" },
    { .name = "4: another role can make up the minimum",
      .input = HOST("n1", "cpu: 2, memory: 4Gi, pods: 10", LABELS("role: worker"))
               GROUP("g1", "default", "1", "") IN_ROLE("a", "master") IN_ROLE("b", "worker"),
      .policy = SETUP_A,
      .sql = ACTS SORTED,
      .expected = "b n1" },
    { .name = "5: another role cannot make up a role's own minimum",
      .input = HOST("n1", "cpu: 1, memory: 2Gi, pods: 10", LABELS("role: master"))
               HOST("n2", "cpu: 2, memory: 2Gi, pods: 10", LABELS("role: worker"))
               GROUP("g1", "default", "2", ", minTaskMember: {master: 2, worker: 0}") IN_ROLE("a", "master")
               IN_ROLE("b", "master") IN_ROLE("c", "worker") IN_ROLE("d", "worker"),
      .policy = SETUP_A,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "6: the queue with the lower share goes first",
      .input = N("n1", "5", "5G") TWO_QUEUES GROUP("g0", "q1", "0", "") GROUP("g1", "q1", "0", "")
               GROUP("g2", "q2", "0", "") T("r", "g0", "1", "1G", ON("n1")) T("a", "g1", "2", "2G", "")
               T("b", "g2", "3", "2G", ""),
      .policy = SETUP_F,
      .sql = ACTS SORTED,
      .expected = "b n1" },
    { .name = "7: a job with nothing pending does not end its queue's turn",
      .input = N("n1", "5", "5G") GROUP("g1", "default", "0", "") GROUP("g2", "default", "0", "")
               T("r", "g1", "1", "1G", ON("n1")) T("a", "g2", "2", "2G", ""),
      .policy = SETUP_F,
      .sql = ACTS SORTED,
      .expected = "a n1" },
    { .name = "8: a discarded gang leaves no anti-affinity behind",
      .input = HOST("n1", "cpu: 14, memory: 14k, pods: 10", LABELS("kubernetes.io/hostname: n1, kind: x"))
               HOST("n2", "cpu: 3, memory: 3k, pods: 10", LABELS("kubernetes.io/hostname: n2")) CLASSES
               GROUP("g1", "default", "2", HIGH) GROUP("g2", "default", "1", LOW)
               T("a", "g1", "3", "3k", APART ", nodeSelector: {kind: x}") T("b", "g1", "5", "5k", APART)
               T("c", "g2", "4", "4k", APART),
      .policy = CONF("allocate",
                     "{name: predicates}, {name: gang, enableJobOrder: false}, "
                     "{name: priority, enableTaskOrder: false}"),
      .sql = ACTS SORTED,
      .expected = "c n1" },
    { .name = "9: backfill keeps to a node's pod slots",
      .input = HOST("n1", "cpu: 4, memory: 4k, pods: 2", "") GROUP("g1", "default", "2", "")
               GROUP("g2", "default", "1", "") TASK("a", "g1", "", "", "") TASK("b", "g1", "", "", "")
               TASK("c", "g2", "", "", ""),
      .policy = CONF("allocate, backfill", "{name: predicates}"),
      .sql = ACTS SORTED,
      .expected = "a n1; b n1" },
    { .name = "10: hierarchical drf rescales a branch's children",
      .input = HOST("n1", "cpu: 10, memory: 10G, pods: 50", "") BRANCH("sci", "root/sci", "100/50")
               BRANCH("dev", "root/eng/dev", "100/50/50") BRANCH("prod", "root/eng/prod", "100/50/50")
               TEN("sci", "cpu: 1, memory: 1G") TEN("dev", "cpu: 1") TEN("prod", "memory: 1G"),
      .policy = "{actions: allocate, tiers: [{plugins: [{name: drf, enableHierarchy: true}]}, "
                "{plugins: [{name: proportion, " ONLY_ORDER "}]}]}\n" SETTINGS("volcano.period: 1h"),
      .sql = "SELECT substr(name, 1, 3), count(*) FROM pods WHERE scheduled_s < 10 GROUP BY 1",
      .expected = "dev 5; pro 5; sci 5" },
    { .name = "11: nothing is preempted while there is room",
      .input = N("n1", "10", "10G") GROUP("g1", "default", "3", "") T("a", "g1", "1", "1G", ON("n1"))
               T("b", "g1", "1", "1G", ON("n1")) T("c", "g1", "1", "1G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "12: nothing is preempted for a job that has its minimum",
      .input = N("n1", "3", "3G") GROUP("g1", "default", "1", "") GROUP("g2", "default", "1", "")
               T("a", "g1", "1", "1G", ON("n1")) T("b", "g1", "1", "1G", ON("n1"))
               T("c", "g2", "1", "1G", ON("n1")) T("d", "g2", "1", "1G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "13: only a preemptable task is evicted",
      .input = N("n1", "2", "2G") CLASSES GROUP("g1", "default", "1", LOW) GROUP("g2", "default", "1", HIGH)
               T("a", "g1", "1", "1G", ON("n1")) SAFE("b", "g1", "1", "1G", ON("n1"))
               T("c", "g2", "1", "1G", "") T("d", "g2", "1", "1G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "evict a" },
    { .name = "14: a task is evicted to keep the queue within its limit",
      .input = N("n1", "12", "12G") QUEUE("q1", UP_TO("4", "4G")) CLASSES GROUP("g1", "q1", "0", LOW)
               GROUP("g2", "q1", "1", HIGH) T("a", "g1", "3", "3G", ON("n1")) T("b", "g2", "3", "3G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "evict a" },
    { .name = "15: no task is evicted if both fit within the limit",
      .input = N("n1", "12", "12G") QUEUE("q1", UP_TO("6", "6G")) CLASSES GROUP("g1", "q1", "1", LOW)
               GROUP("g2", "q1", "1", HIGH) T("a", "g1", "3", "3G", ON("n1")) T("b", "g2", "3", "3G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "16: a task is evicted to free its pod slot",
      .input = HOST("n1", "cpu: 12, memory: 12G, pods: 1", "") QUEUE("q1", UP_TO("6", "6G")) CLASSES
               GROUP("g1", "q1", "0", LOW) GROUP("g2", "q1", "1", HIGH) TASK("a", "g1", "", "", ON("n1"))
               T("b", "g2", "3", "3G", ""),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "evict a" },
    { .name = "17: a preemptionPolicy of Never is heeded",
      .input = HOST("n1", "cpu: 1, memory: 1Gi, pods: 1", "") CLASSES GROUP("g1", "default", "0", LOW)
               GROUP("g2", "default", "1", HIGH) T("a", "g1", "1", "1G", ON("n1"))
               T("b", "g2", "1", "1G", ", preemptionPolicy: Never"),
      .policy = SETUP_P,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "18: a job's least important task goes first",
      .input = N("n1", "6", "6G") N("n2", "2", "2G") CLASSES GROUP("g1", "default", "1", LOW)
               GROUP("g2", "default", "1", HIGH) T("a", "g1", "3", "3G", ON("n1"))
               T("b", "g1", "3", "3G", ON("n1") ", priority: 1000") T("c", "g2", "3", "3G", ""),
      .policy = CONF("allocate, preempt", "{name: priority}"),
      .sql = ACTS AND_PIPELINED SORTED,
      .expected = "evict a; pipelined c n1" },
    { .name = "19: a queue reclaims from one that is over its share",
      .input = N("n1", "3", "3Gi") TWO_QUEUES GROUP("g1", "q1", "1", "") GROUP("g2", "q2", "1", "")
               SAFE("a", "g1", "1", "1G", ON("n1")) T("b", "g1", "1", "1G", ON("n1"))
               SAFE("c", "g1", "1", "1G", ON("n1")) T("d", "g2", "1", "1G", ""),
      .policy = SETUP_R,
      .sql = ACTS SORTED,
      .expected = "evict b" },
    { .name = "20: a queue reclaims from the queue with the lower priority",
      .input = N("n1", "4", "4Gi") QUEUE("q1", "priority: 5") QUEUE("q2", "priority: 10")
               QUEUE("q3", "priority: 1") GROUP("g1", "q1", "1", "") GROUP("g2", "q2", "1", "")
               GROUP("g3", "q3", "1", "") T("a", "g1", "1", "1G", ON("n1"))
               SAFE("b", "g1", "1", "1G", ON("n1")) T("c", "g2", "1", "1G", ON("n1"))
               SAFE("d", "g2", "1", "1G", ON("n1")) T("e", "g3", "1", "1G", ""),
      .policy = SETUP_R,
      .sql = ACTS SORTED,
      .expected = "evict a" },
    /* Volcano's version of this case has no nodes and no pods, but podsim needs both to run. */
    { .name = "21: a group above its queue's capability is not enqueued",
      .input = N("n1", "16", "16G") QUEUE("q1", UP_TO("1", "1G")) GROUP("g1", "q1", "0", NEEDS("8", "8G"))
               T("a", "g1", "1", "1G", ""),
      .policy = CONF("enqueue", "{name: proportion}, {name: sla, arguments: {sla-waiting-time: 3m}}"),
      .sql = REFUSALS,
      .expected = "g1 queue resource quota insufficient" },
    { .name = "22: overcommit rejects a large group, and permits one that states no minResources",
      .input = N("n1", "2", "4Gi") N("n2", "4", "16Gi") GROUP("g1", "default", "1", NEEDS("20", "20G"))
               GROUP("g2", "default", "1", "") T("a", "g1", "1", "1G", "") T("b", "g2", "3", "1G", ""),
      .policy = CONF("enqueue, allocate", "{name: overcommit, arguments: {overcommit-factor: 1.2}}"),
      .sql = ACTS "UNION ALL " REFUSALS SORTED,
      .expected = "b n2; g1 resource in cluster is overused" },
    { .name = "23: a queue's limit counts only in the dimensions requested",
      .input = TWO_FULL_QUEUES("0"),
      .policy = SETUP_Q(""),
      .sql = ACTS SORTED,
      .expected = "c n1" },
    { .name = "24: a job that requests the exhausted resource is refused",
      .input = TWO_FULL_QUEUES("1G"),
      .policy = SETUP_Q(", enabledAllocatable: false, enabledOverused: false"),
      .sql = ACTS "UNION ALL " REFUSALS SORTED,
      .expected = "g3 queue resource quota insufficient" },
    { .name = "25: the queue of the highest priority goes first",
      .input = TWO_HOSTS QUEUE("q1", "priority: 5, " UP_TO("2", "4Gi"))
               QUEUE("q2", "priority: 1, " UP_TO("2", "4Gi")) QUEUE("q3", "priority: 10, " UP_TO("2", "4Gi"))
               GROUP("g1", "q1", "1", "") GROUP("g2", "q2", "1", "") GROUP("g3", "q3", "1", "")
               T("a", "g1", "2", "4Gi", ON("n1")) T("b", "g2", "2", "4Gi", "") T("c", "g3", "2", "4Gi", ""),
      .policy = CONF("allocate, reclaim", "{name: proportion, " ONLY_ORDER "}"),
      .sql = ACTS SORTED,
      .expected = "c n2" },
    { .name = "26: capacity keeps a queue to its capability",
      .input = TWO_HOSTS QUEUE("q1", UP_TO("1.5", "1.5Gi")) GROUP("g1", "q1", "1", "")
               GROUP("g2", "q1", "1", "") T("a", "g1", "1", "1Gi", ON("n1")) T("b", "g2", "1", "1Gi", ""),
      .policy = SETUP_C,
      .sql = ACTS SORTED,
      .expected = "" },
    { .name = "27: capacity lets a queue reclaim what it deserves",
      .input = TWO_HOSTS QUEUE("q1", "deserved: {cpu: 2, memory: 4Gi}")
               QUEUE("q2", "deserved: {cpu: 2, memory: 4Gi}") GROUP("g1", "q1", "1", "")
               GROUP("g2", "q2", "1", "") SAFE("a", "g1", "2", "4Gi", ON("n1"))
               T("b", "g1", "2", "4Gi", ON("n2")) T("c", "g2", "2", "4Gi", ""),
      .policy = SETUP_C,
      .sql = ACTS AND_PIPELINED SORTED,
      .expected = "evict b; pipelined c n2" },
    { .name = "28: a queue reclaims if it stays within its share of one resource",
      .input = N("n1", "2", "4Gi") QUEUE("q1", "deserved: {cpu: 2, memory: 2Gi}, " UP_TO("4", "4Gi"))
               QUEUE("q2", UP_TO("2", "2Gi")) GROUP("g1", "q1", "1", "") GROUP("g2", "q1", "1", "")
               GROUP("g3", "q2", "1", "") T("a", "g1", "1", "3Gi", ON("n1")) T("b", "g2", "1", "1Gi", "")
               T("c", "g3", "1", "1Gi", ON("n1")),
      .policy = SETUP_C,
      .sql = ACTS SORTED,
      .expected = "evict c" },
};

static const char binpack_cluster[] =
    N("n1", "2", "4Gi") HOST("n2", "cpu: 4, memory: 16Gi, nvidia.com/gpu: 4, pods: 10", "")
    HOST("n3", "cpu: 2, memory: 4Gi, example.com/foo: 16, pods: 10", "")
    T("a", "g", "1", "1Gi", ON("n1")) T("b", "g", "1.5", "0", ON("n3"))
    TASK("c", "g", "cpu: 2, memory: 10Gi, nvidia.com/gpu: 2", "", "")
    TASK("d", "g", "cpu: 3, memory: 4Gi, example.com/foo: 3", "", "");

static const char binpack_conf[] = CONF("allocate",
    "{name: binpack, arguments: {binpack.weight: 10, binpack.cpu: 2, binpack.memory: 3, "
    "binpack.resources: 'nvidia.com/gpu, example.com/foo', "
    "binpack.resources.nvidia.com/gpu: 7, binpack.resources.example.com/foo: 8}}");

static const struct binpack_row {
    const char *name, *pod;
    double scores[3];
} binpack_rows[] = {
    { "29: binpack scores a", "a", { 700, 137.5,         0 } },
    { "29: binpack scores b", "b", { 0,   375,           0 } },
    { "29: binpack scores c", "c", { 0,   531.25,        0 } },
    { "29: binpack scores d", "d", { 0,   173.076923076, 0 } },
};
/* clang-format on */

/* The weighted score that the scheduler uses, in Volcano's points.  Upstream's cases also score nodes that
 * the pod does not fit, which a replay would filter out first. */
static double binpack_points(const struct kube_config *config, struct cycle *cycle, uint32_t node)
{
    for (size_t i = 0; i < config->profiles->plugin_count; i++) {
        const struct configured_plugin *entry = &config->profiles->plugins[i];
        struct call call = { .plugin = entry->plugin, .cycle = cycle, .args = entry->args };
        if (same(entry->plugin->name, "binpack"))
            return (double)entry->plugin->score(&call, node) * entry->weight / config->score_unit;
    }
    fail_msg("the policy has no binpack score");
    return 0;
}

static void check_binpack(void **state)
{
    const struct binpack_row *row = *state;
    struct trace *trace = trace_of(binpack_cluster);
    struct policy *policy = policy_of(binpack_conf, trace);
    struct catalog *catalog = &trace->catalog;
    struct cluster *cluster = cluster_create(catalog, trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    struct cycle cycle = { .cluster = cluster };
    EACH (step, trace->demand.steps)
        if (step->type == STEP_PUT)
            cluster_apply(cluster, &(struct change){ .type = CHANGE_PUT, .object = step->object });
    for (uint32_t id = 0; id < trace->demand.tasks.len; id++) {
        const struct task *task = &trace->demand.tasks.at[id];
        if (task->node != NONE)
            cluster_apply(cluster,
                          &(struct change){
                              .type = CHANGE_POD_FOUND, .id = id, .node = task->node, .shape = task->shape });
        if (same(catalog_text(catalog, task->name), row->pod))
            cycle.shape = task->shape;
    }
    for (size_t i = 0; i < ARRAY_LEN(row->scores); i++) {
        uint32_t node = catalog_find(catalog, KIND_NODE, 0, symbols_format(&catalog->symbols, "n%zu", i + 1));
        double score = binpack_points(policy->schedulers.at[0], &cycle, node);
        /* A score is rounded to 1e-5 points, and then multiplied by the weight of 10. */
        if (fabs(score - row->scores[i]) > 5e-5)
            fail_msg("n%zu scores %.10f, not %.10f", i + 1, score, row->scores[i]);
    }
    cluster_destroy(cluster);
    policy_destroy(policy);
    trace_destroy(trace);
}

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(binpack_rows, check_binpack);
    return failures != 0;
}
