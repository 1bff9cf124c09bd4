/* What a controller may do through controller.h and actions.h, shown by small controllers that do one
 * thing. */
#include "engine/actions.h"
#include "policy/kube/scheduler/scheduler.h"
#include "tests/support/gang_scenario.h"

struct probe {
    struct controller base;
    struct engine *engine;
    timer_handle timer;
    bool refuses;
};

struct row {
    const char *name;
    const char *input;
    timer_callback *at_10s;
    bool refuses;                     /* refuse the creation of every pod */
    const struct kube_plugin *plugin; /* to enable in the scheduler, or NULL */
    const char *sql, *expected;
};

static struct probe *probe_of(struct controller *self)
{
    return (struct probe *)self;
}

static bool admit_pod(struct controller *self, const struct pod_request *request)
{
    (void)request;
    return !probe_of(self)->refuses;
}

static void stop_refusing(struct controller *self, uint32_t subject)
{
    (void)subject;
    probe_of(self)->refuses = false;
    engine_retry_creations(probe_of(self)->engine);
}

static void scale(struct controller *self, uint32_t replicas)
{
    engine_scale(probe_of(self)->engine, 0, (int32_t)replicas);
}

static void scale_to_five(struct controller *self, uint32_t subject)
{
    (void)subject;
    scale(self, 5);
}

static void scale_to_one(struct controller *self, uint32_t subject)
{
    (void)subject;
    scale(self, 1);
}

static void set_two_timers_and_cancel_one(struct controller *self, uint32_t subject)
{
    (void)subject;
    struct probe *probe = probe_of(self);
    engine_set_timer(probe->engine, 20 * SECOND, scale, self, 3);
    probe->timer = engine_set_timer(probe->engine, 30 * SECOND, scale, self, 9);
    engine_cancel_timer(probe->engine, &probe->timer);
    assert_int_equal(probe->timer, 0);
}

static void put(struct controller *self, enum kind kind, const char *namespace, const char *body)
{
    struct engine *engine = probe_of(self)->engine;
    struct catalog *catalog = run_edit_catalog(engine_run(engine));
    struct error err;
    struct decoder decoder;
    decoder_init(&decoder, catalog, &err);
    struct object_name name = { catalog_intern(catalog, namespace), catalog_intern(catalog, "made") };
    const struct object *object = decode_object(&decoder, kind, name, 0, catalog_intern(catalog, body));
    if (decoder.failed)
        run_fail(engine_run(engine), "%s", err.message);
    else
        engine_put_object(engine, object);
    decoder_release(&decoder);
}

static void add_node(struct controller *self, uint32_t subject)
{
    (void)subject;
    put(self, KIND_NODE, "", "{\"status\":{\"allocatable\":{\"cpu\":\"8\",\"pods\":\"9\"}}}");
}

static void add_node_with_new_resource(struct controller *self, uint32_t subject)
{
    (void)subject;
    put(self, KIND_NODE, "", "{\"status\":{\"allocatable\":{\"example.com/fpga\":\"1\"}}}");
}

static void add_service(struct controller *self, uint32_t subject)
{
    (void)subject;
    put(self, KIND_SERVICE, "default", "{}");
}

static void add_pdb_and_drain(struct controller *self, uint32_t subject)
{
    (void)subject;
    put(self, KIND_PDB, "default", "{\"spec\":{\"maxUnavailable\":\"0\",\"selector\":{}}}");
    engine_drain(probe_of(self)->engine, 0, NULL);
}

static filter_status needs_service(const struct call *call, uint32_t node)
{
    (void)node;
    return cluster_object(call->cycle->cluster, KIND_SERVICE, 0) ? 0 : REASON(0);
}

#define NEEDS_SERVICE                                                                                        \
    .name = "Own", .points = BIT(AT_FILTER), .filter = needs_service, .reasons = REASONS("no Service")
static const struct kube_plugin retries_on_services = { NEEDS_SERVICE,
                                                        .retry_events = BIT(CLUSTER_EVENT_OBJECT_ADDED),
                                                        .retry_kinds = { [KIND_SERVICE] = true } };
static const struct kube_plugin retries_on_pdbs = { NEEDS_SERVICE, .retry_events = OBJECT_EVENTS,
                                                    .retry_kinds = { [KIND_PDB] = true } };

/* clang-format off */
#define BIG NODE("n", "64", "", "")
#define REPLICATED(kind, replicas) WORKLOAD(kind, "", "replicas: " replicas ", " TEMPLATE("1", "", ""))
#define CREATIONS "SELECT round(created_s), count(*) FROM pods GROUP BY 1"
#define BINDINGS "SELECT name, round(scheduled_s), node FROM pods"

static const struct row rows[] = {
    { .name = "a timer scales a Deployment up",
      .input = BIG REPLICATED("Deployment", "2"),
      .at_10s = scale_to_five,
      .sql = CREATIONS,
      .expected = "0 2; 10 3" },
    { .name = "a timer scales a Deployment down",
      .input = BIG REPLICATED("Deployment", "3"),
      .at_10s = scale_to_one,
      .sql = "SELECT outcome, count(*) FROM pods GROUP BY 1",
      .expected = "deleted 2; running 1" },
    { .name = "a StatefulSet stays within its largest size in the trace",
      .input = BIG REPLICATED("StatefulSet", "2"),
      .at_10s = scale_to_five,
      .sql = CREATIONS,
      .expected = "0 2" },
    { .name = "a cancelled timer does not fire",
      .input = BIG REPLICATED("Deployment", "1"),
      .at_10s = set_two_timers_and_cancel_one,
      .sql = CREATIONS,
      .expected = "0 1; 20 2" },
    { .name = "a Deployment's refused pods come after the retry",
      .input = BIG REPLICATED("Deployment", "3"),
      .refuses = true,
      .at_10s = stop_refusing,
      .sql = CREATIONS,
      .expected = "10 3" },
    { .name = "a Job's refused pods come after the retry",
      .input = BIG PLAIN_JOB("a", "3", "1", "5s", ""),
      .refuses = true,
      .at_10s = stop_refusing,
      .sql = "SELECT round(created_s), outcome, count(*) FROM pods GROUP BY 1, 2",
      .expected = "10 succeeded 3" },
    { .name = "a Volcano Job's refused pods come after the retry",
      .input = BIG GANG("a", "3", "1", "5s", "", ""),
      .refuses = true,
      .at_10s = stop_refusing,
      .sql = "SELECT round(created_s), outcome, count(*) FROM pods GROUP BY 1, 2",
      .expected = "10 succeeded 3" },
    { .name = "a refused bare pod comes after the retry, unless it was deleted meanwhile",
      .input = BIG POD("kept", "1", "", "") POD("deleted", "1", WITH("podsim/until: 5s"), ""),
      .refuses = true,
      .at_10s = stop_refusing,
      .sql = BINDINGS,
      .expected = "kept 10 n" },
    { .name = "refusals that never end are counted, and the run ends",
      .input = BIG POD("p", "1", "", "") REPLICATED("Deployment", "2"),
      .refuses = true,
      .sql = "SELECT value, (SELECT count(*) FROM pods) FROM summary WHERE metric = 'pods.never_created'",
      .expected = "3 0" },
    { .name = "a node that the run creates takes a waiting pod",
      .input = NODE("n", "1", "", "") POD("p", "4", "", ""),
      .at_10s = add_node,
      .sql = BINDINGS,
      .expected = "p 10 made" },
    { .name = "a node that the run creates cannot have a new resource",
      .input = NODE("n", "1", "", "") POD("p", "4", "", ""),
      .at_10s = add_node_with_new_resource,
      .expected = "the policy created a node or a pod with the resource example.com/fpga, which neither the "
                  "input nor the policy named before the run" },
    { .name = "a PDB that the run creates blocks a drain, and is stored",
      .input = BIG REPLICATED("Deployment", "1"),
      .at_10s = add_pdb_and_drain,
      .sql = "SELECT name, (SELECT reason FROM eviction_refusals) FROM changes WHERE kind = "
             "'PodDisruptionBudget'",
      .expected = "made disruption budget" },
    { .name = "a plugin's pods are retried when the kind that it names is added",
      .input = BIG POD("p", "1", "", ""),
      .at_10s = add_service,
      .plugin = &retries_on_services,
      .sql = BINDINGS,
      .expected = "p 10 n" },
    { .name = "adding another kind leaves a plugin's pods to the five-minute flush",
      .input = BIG POD("p", "1", "", ""),
      .at_10s = add_service,
      .plugin = &retries_on_pdbs,
      .sql = BINDINGS,
      .expected = "p 330 n" },
};
/* clang-format on */

static const struct kube_config *config_with(const struct kube_plugin *const *plugin, struct trace *trace)
{
    static const char enabled[] =
        "{\"apiVersion\":\"kubescheduler.config.k8s.io/"
        "v1\",\"profiles\":[{\"plugins\":{\"filter\":{\"enabled\":[{\"name\":\"Own\"}]}}}]}";
    struct error err;
    struct decoder decoder;
    struct value document = { 0 };
    struct parser *parser = parser_create();
    decoder_init(&decoder, &trace->catalog, &err);
    if (*plugin)
        assert_null(parser_parse(parser, enabled, &document));
    struct config_reading reading = { .decoder = &decoder,
                                      .notes = &trace->reading_notes,
                                      .loaded = { plugin, *plugin != NULL } };
    struct kube_config *config = kube_config_read(&reading, document);
    config->takes_every_pod = true;
    assert_false(decoder.failed);
    decoder_release(&decoder);
    parser_destroy(parser);
    return config;
}

static void check_row(void **state)
{
    static const struct controller_ops ops = { .admit_pod = admit_pod };
    const struct row *row = *state;
    struct trace *trace = trace_of(row->input);
    struct kube_scheduler_options scheduler = { .config = config_with(&row->plugin, trace),
                                                .qps = 50,
                                                .burst = 100 };
    size_t nodes = catalog_count(&trace->catalog, KIND_NODE);
    struct settings settings = settings_default();
    struct engine *engine =
        engine_create(trace, &settings, &(struct replay_options){ .seed = 1, .until = NEVER });
    struct probe *probe = NEW(struct probe, 1);
    *probe = (struct probe){ .base = { &ops, NEVER }, .engine = engine, .refuses = row->refuses };
    engine_add_scheduler(engine, kube_scheduler_create(engine, &scheduler));
    engine_add_controller(engine, &probe->base);
    if (row->at_10s)
        engine_set_timer(engine, 10 * SECOND, row->at_10s, &probe->base, 0);
    struct run *run = engine_replay(engine);
    char *actual = run->failed ? mem_string(run->failure.message) : query_run(run, row->sql);
    assert_string_equal(actual, row->expected);
    assert_int_equal(catalog_count(&trace->catalog, KIND_NODE), nodes); /* other runs share the trace */
    free(actual);
    run_destroy(run);
    trace_destroy(trace);
}

int main(void)
{
    return RUN_TABLE(rows, check_row) != 0;
}
