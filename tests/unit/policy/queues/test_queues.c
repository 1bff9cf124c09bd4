/* Where a run's queues come from, their settings, and their translation between Volcano and Kueue. */
#include "policy/queues/queues.h"
#include "tests/support/gang_scenario.h"

struct row {
    const char *name;
    const char *input, *policy;
    enum queue_dialect dialect;
    const char *expected; /* a part of the queues, the notes or the error, with ' for " */
};

/* clang-format off */
#define CLUSTER NODES("n", "2", "5", "0s")
#define IN_QUEUE(name, queue) GANG(name, "1", "1", "1s", "", ", queue: " queue)
#define TWO_QUEUES(a, b) \
    CLUSTER VOLCANO_QUEUE_OF("a", a) VOLCANO_QUEUE_OF("b", b) IN_QUEUE("x", "a") IN_QUEUE("y", "b")
#define CLUSTER_QUEUE(name, quota, more) \
    KUEUE_OBJECT("ClusterQueue", name, "", \
        "resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, " quota "}]}]}]" more)
#define KUEUE(quota, more) \
    CLUSTER CLUSTER_QUEUE("cq", quota, more) CLUSTER_QUEUE("other", "nominalQuota: 6", ", cohort: c") \
    KUEUE_OBJECT("LocalQueue", "lq", "", "clusterQueue: cq") \
    PLAIN_JOB("x", "1", "1", "1s", LABELS("kueue.x-k8s.io/queue-name: lq"))

static const struct row rows[] = {
    { .name = "default always exists",
      .input = TWO_QUEUES("", ""),
      .dialect = DIALECT_VOLCANO,
      .expected = "Queue default {'spec':{}}" },
    { .name = "the policy's manifest overrides the trace's",
      .input = TWO_QUEUES("weight: 2", ""),
      .policy = VOLCANO_QUEUE_OF("a", "weight: 5"),
      .dialect = DIALECT_VOLCANO,
      .expected = "Queue a {'spec':{'weight':5}}" },
    { .name = "a setting overrides a manifest",
      .input = TWO_QUEUES("weight: 2", ""),
      .policy = SETTINGS("queues.a.weight: 7, queues.a.quota.nvidia.com/gpu: 8"),
      .dialect = DIALECT_VOLCANO,
      .expected = "Queue a {'spec':{'capability':{'nvidia.com/gpu':'8'},'weight':7}}" },
    { .name = "a queue that nothing defines is a guess",
      .input = CLUSTER IN_QUEUE("x", "a"),
      .dialect = DIALECT_VOLCANO,
      .expected = "the unknown queue 'a' is taken to have weight 1" },
    { .name = "an undefined queue is an error if other queues are defined",
      .input = TWO_QUEUES("", "") IN_QUEUE("z", "c"),
      .dialect = DIALECT_VOLCANO,
      .expected = "default/z is for the unknown queue 'c'" },
    { .name = "a setting of an unknown queue",
      .input = TWO_QUEUES("", ""),
      .policy = SETTINGS("queues.c.weight: 7"),
      .dialect = DIALECT_VOLCANO,
      .expected = "queues.c.weight: there is no such queue" },
    { .name = "weights share the cluster, and the remainder is not lost",
      .input = TWO_QUEUES("weight: 2", "weight: 1"),
      .dialect = DIALECT_KUEUE,
      .expected = "'nominalQuota':'6667m'" },
    { .name = "a weight setting is applied before the translation",
      .input = TWO_QUEUES("", ""),
      .policy = SETTINGS("queues.b.weight: 4"),
      .dialect = DIALECT_KUEUE,
      .expected = "the queue b is translated from a Volcano Queue to a ClusterQueue "
                  "in the cohort 'translated' with cpu 8" },
    { .name = "a capability limits borrowing, and a guarantee lending",
      .input = TWO_QUEUES("capability: {cpu: 7}, guarantee: {resource: {cpu: 1}}", ""),
      .dialect = DIALECT_KUEUE,
      .expected = "{'borrowingLimit':'2000m','lendingLimit':'4000m','name':'cpu','nominalQuota':'5000m'}" },
    { .name = "a LocalQueue leads to its ClusterQueue",
      .input = KUEUE("nominalQuota: 2", ""),
      .dialect = DIALECT_KUEUE,
      .expected = "gang in cq" },
    { .name = "a ClusterQueue's quota can be set",
      .input = KUEUE("nominalQuota: 2", ""),
      .policy = SETTINGS("queues.cq.quota.cpu: 3"),
      .dialect = DIALECT_KUEUE,
      .expected = "{'name':'cpu','nominalQuota':'3'}" },
    { .name = "a ClusterQueue's weight cannot be set",
      .input = KUEUE("nominalQuota: 2", ""),
      .policy = SETTINGS("queues.cq.weight: 3"),
      .dialect = DIALECT_KUEUE,
      .expected = "a ClusterQueue has no weight" },
    { .name = "without a cohort, a ClusterQueue's quota becomes its capability",
      .input = KUEUE("nominalQuota: 2", ""),
      .dialect = DIALECT_VOLCANO,
      .expected = "Queue cq "
                  "{'spec':{'capability':{'cpu':'2000m'},'deserved':{'cpu':'2000m'},'guarantee':{'resource':{"
                  "}},'weight':25}}" },
    { .name = "in a cohort, the capability includes what the ClusterQueue may borrow",
      .input = KUEUE("nominalQuota: 2, lendingLimit: 500m", ", cohort: c"),
      .dialect = DIALECT_VOLCANO,
      .expected = "{'capability':{'cpu':'8000m'},'deserved':{'cpu':'2000m'},'guarantee':{'resource':{"
                  "'cpu':'1500m'}}" },
};
/* clang-format on */

static void check_row(void **state)
{
    const struct row *row = *state;
    struct error err = { "", "" };
    struct decoder decoder;
    struct text out = { 0 };
    struct trace *trace = trace_of(row->input);
    struct policy *policy = policy_of(row->policy, trace);
    const struct catalog *catalog = &trace->catalog;
    decoder_init(&decoder, &trace->catalog, &err);
    struct resolved_queues resolved = resolve_queues(
        &(struct component_reading){ .policy = policy, .decoder = &decoder }, trace, row->dialect);
    text_format(&out, "%s\ngang in %s\n", err.message, catalog_text(catalog, resolved.queue_of[0]));
    EACH (object, resolved.objects)
        text_format(&out, "%s %s %s\n", object->kind, catalog_text(catalog, object->name),
                    catalog_text(catalog, object->body));
    EACH (note, policy->notes)
        text_format(&out, "%s\n", note->text);
    for (char *quote = out.at; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_contains(text_string(&out), row->expected);
    text_release(&out);
    decoder_release(&decoder);
    policy_destroy(policy);
    trace_destroy(trace);
}

int main(void)
{
    return RUN_TABLE(rows, check_row) != 0;
}
