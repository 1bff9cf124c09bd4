/* Seeded clusters: no replay with fewer nodes than size's lower bound serves every pod, in any order. */
#include <math.h>

#include "analysis/size/outages.h"
#include "analysis/size/size.h"
#include "tests/support/properties.h"

struct dice {
    uint64_t seed, throws;
};

static int below(struct dice *dice, int limit)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)limit);
}

static void add_nodes(struct dice *dice, int zones, struct text *out)
{
    int cpus = 2 + below(dice, 7);
    int count = zones + below(dice, 8);
    for (int node = 0; node < count; node++)
        text_format(
            out,
            OBJ("Node", "n%d", LABELS("pool: p, " ZONE_LABEL ": z%d, " INSTANCE_TYPE_LABEL ": own"),
                ", spec: {unschedulable: %s}, status: {allocatable: {cpu: %dm, memory: 16Gi, pods: 12}}"),
            node, node % zones, below(dice, 8) ? "false" : "true", 1000 * cpus + 500 * below(dice, 2));
    for (int node = below(dice, 3); node > 0; node--)
        text_format(out, NODE("other%d", "%d", LABELS("pool: other, " ZONE_LABEL ": z0"), ", spec: {%s}"),
                    node, 1 + below(dice, 6),
                    below(dice, 2) ? "" : "taints: [{key: other, effect: NoSchedule}]");
}

static void add_rule(struct dice *dice, int app, int zones, struct text *out)
{
    switch (below(dice, 9)) {
    case 0:
        text_format(out,
                    ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                    "[{topologyKey: " HOSTNAME_LABEL ", labelSelector: {matchLabels: {app: a%d}}}]}}",
                    app);
        break;
    case 1:
        text_format(out, ", nodeSelector: {" ZONE_LABEL ": z%d}", below(dice, zones));
        break;
    case 2:
        text_format(out, ", nodeSelector: {pool: p}");
        break;
    case 3:
        text_format(out, ", tolerations: [{operator: Exists, effect: NoSchedule}]");
        break;
    case 4:
        text_format(out, ", priority: %d", 1 + below(dice, 3));
        break;
    default:
        break;
    }
}

static void add_workloads(struct dice *dice, int zones, struct text *out)
{
    for (int app = 1 + below(dice, 5); app > 0; app--) {
        text_format(
            out,
            "---\n{kind: Deployment, metadata: {name: a%d, annotations: {podsim/at: %ds}}, spec: {replicas: "
            "%d, template: {metadata: {labels: {app: a%d}}, spec: {containers: [{ports: [%s], resources: "
            "{requests: {cpu: %dm, memory: %dGi}}}]",
            app, below(dice, 4) ? 0 : 60, 1 + below(dice, 8), app,
            below(dice, 8) ? "" : "{containerPort: 80, hostPort: 80}", 100 * (1 + below(dice, 17)),
            below(dice, 6));
        add_rule(dice, app, zones, out);
        text_format(out, "}}}}\n");
    }
    if (below(dice, 2))
        text_format(out,
                    OBJ("DaemonSet", "agent", "", ", spec: {" TEMPLATE("200m", "", ", priority: 9") "}"));
    /* These may overfill their node. */
    for (int pod = below(dice, 4); pod > 0; pod--)
        text_format(
            out,
            OBJ("Pod", "found%d", "", ", spec: {" CPU("1500m") ", nodeName: n0}, status: {phase: Running}"),
            pod);
    if (below(dice, 2))
        text_format(out, POD("passing", "1", WITH("podsim/count: '20', podsim/duration: 1s"), ""));
}

struct loader {
    struct trace *trace;
    const char *policy;
};

static struct policy *load_policy(void *context)
{
    const struct loader *loader = context;
    struct error err;
    return policy_load(loader->policy, NULL, 0, (struct permissions){ 0 }, loader->trace, &err);
}

/* Whether that many nodes do as well as ample ones. */
static bool is_enough(struct sizer *sizer, const struct size_curve *curve, const struct trial_plan *plan)
{
    struct replay replay;
    sizer_arrange(sizer, plan);
    assert_int_equal(sizer_replay(sizer, NEVER, &replay), 0);
    struct metrics metrics = metrics_of(replay.run);
    double incurable = 0;
    EACH (pods, curve->incurable)
        incurable += (double)pods->count;
    bool serves = metrics_find(&metrics, "pods.unserved")->value <= (double)curve->ample_unserved &&
                  metrics_find(&metrics, "pods.still_waiting")->value <= incurable;
    usec time = outages_time(replay.run);
    metrics_release(&metrics);
    replay_release(&replay);
    if (!serves || !sizer->request->survive)
        return serves;
    struct map excused = { 0 };
    waiting_list failed = { 0 };
    struct notes notes = { 0 };
    EACH (pods, curve->unrecovered)
        map_set(&excused, pods->owner, pods->count);
    assert_int_equal(outages_replay(sizer, time, &excused, &failed, &notes), 0);
    bool survives = failed.len == 0;
    waiting_list_release(&failed);
    notes_release(&notes);
    map_release(&excused);
    return survives;
}

/* The search stops just below its answer, so try every smaller size, and other choices of zones. */
static void check_below_bound(const struct size_request *request, const struct sizing *sizing,
                              struct dice *dice)
{
    struct error err;
    struct sizer sizer = { .request = request, .err = &err };
    struct pool_question question = { request->pool, request->types, NULL };
    assert_int_equal(resizing_begin(&sizer.resizing, request->trace, &question, NAN, &err), 0);
    EACH (curve, sizing->curves) {
        const struct pool_type *type = &sizer.resizing.pool.types.at[curve - sizing->curves.at];
        if (curve->best)
            assert_in_range(curve->bound.nodes, 0, curve->best->nodes);
        for (int64_t nodes = 1; curve->best && nodes < curve->bound.nodes; nodes++) {
            for (int way = 0; way < 4; way++) {
                int64_t needs[3] = { below(dice, 4), below(dice, 4), below(dice, 4) };
                struct trial_plan plan = { .pool = { type, nodes, way < 2 ? NULL : needs, way % 2 } };
                assert_false(is_enough(&sizer, curve, &plan));
            }
        }
    }
    resizing_end(&sizer.resizing);
}

static void bound_is_true(uint64_t seed)
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    struct error err;
    struct sizing sizing;
    int zones = 1 + below(&dice, 3);
    add_nodes(&dice, zones, &manifests);
    add_workloads(&dice, zones, &manifests);
    struct loader loader = { trace_of(text_string(&manifests)), seed % 2 ? "default" : "binpack" };
    struct trace *types = trace_of(NODE("large", "11", "", ""));
    struct size_request request = { .trace = loader.trace,
                                    .pool = "p",
                                    .types = types,
                                    .target_count = 1,
                                    .spot_share = NAN,
                                    .survive = zones > 1 && seed % 3 == 0 ? "zone" : NULL,
                                    .processes = 1,
                                    .options = { .seed = seed, .until = NEVER },
                                    .load_policy = load_policy,
                                    .context = &loader };
    assert_int_equal(rule_parse("pending.max < 1h", request.targets, &err), 0);
    assert_int_equal(size_pool(&request, &sizing, &err), 0);

    EACH (curve, sizing.curves)
        assert_false(curve->bound.is_disproved);
    assert_non_null(sizing.best);
    check_below_bound(&request, &sizing, &dice);
    sizing_release(&sizing);
    trace_destroy(types);
    trace_destroy(loader.trace);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("the lower bound is true", 15, bound_is_true);
}
