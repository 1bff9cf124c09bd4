#include "policy/volcano/volcano.h"

#include "policy/component/policy.h"
#include "policy/volcano/conf.h"
#include "policy/volcano/declaration.h"
#include "policy/volcano/registry.h"
#include "policy/volcano/scheduler.h"

static void *read_conf(const struct component_reading *reading, void *state, struct value document)
{
    struct decoder *decoder = reading->decoder;
    struct volcano *volcano = ARENA_NEW(&decoder->catalog->arena, struct volcano, 1);
    if (state)
        decode_fail(decoder, "actions", "two documents of the policy configure Volcano; keep one");
    volcano->conf = volcano_conf_read(reading, document);
    if (!decoder->failed)
        json_array_append_new(reading->resolved, field_filter_copy(document, &(struct field)ANY("")));
    return volcano;
}

static struct kube_config *explained_by(const void *state)
{
    return ((const struct volcano *)state)->conf.nodes;
}

static int by_creation(const void *left, const void *right, void *context)
{
    const struct trace *trace = context;
    const struct catalog *catalog = &trace->catalog;
    const struct gang *a = &trace->demand.gangs.at[*(const uint32_t *)left];
    const struct gang *b = &trace->demand.gangs.at[*(const uint32_t *)right];
    int order = COMPARE(round_down(trace->origin + a->submitted, SECOND),
                        round_down(trace->origin + b->submitted, SECOND));
    order = order ? order : strcmp(catalog_text(catalog, a->namespace), catalog_text(catalog, b->namespace));
    order = order ? order : strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name));
    return order ? order : COMPARE(a, b);
}

static const uint32_t *rank_gangs(struct trace *trace)
{
    size_t count = trace->demand.gangs.len;
    uint32_t *creation_rank = ARENA_NEW(&trace->catalog.arena, uint32_t, count);
    uint32_t *order = NEW(uint32_t, count);
    for (uint32_t gang = 0; gang < count; gang++)
        order[gang] = gang;
    qsort_r(order, count, sizeof *order, by_creation, trace);
    for (uint32_t place = 0; place < count; place++)
        creation_rank[order[place]] = place;
    free(order);
    return creation_rank;
}

static void default_request_limit(struct settings *settings, enum setting limit)
{
    if (settings->origin[limit] == FROM_DEFAULT)
        settings_put(settings, limit, VOLCANO_REQUESTS, FROM_POLICY);
}

/* A cluster whose Queues have deserved shares probably does not run the default configuration. */
static void warn_of_unread_shares(struct notes *notes, const struct volcano *volcano,
                                  const struct trace *trace)
{
    EACH (entry, volcano->conf.entries)
        if (entry->plugin == &volcano_capacity)
            return;
    EACH (queue, volcano->tree.queues)
        if (queue->deserved.len && queue->parent != NONE && trace->starts_at_snapshot &&
            catalog_find(&trace->catalog, KIND_VOLCANO_QUEUE, 0, queue->name) != NONE)
            notes_count(notes, NOTE_WARNING, catalog_text(&trace->catalog, queue->name),
                        "queues have a deserved share, which only Volcano's capacity plugin reads, and the "
                        "policy lacks it; give the cluster's volcano-scheduler-configmap with -p");
}

static void prepare(const struct component_reading *reading, void *state, struct trace *trace)
{
    struct volcano *volcano = state;
    struct policy *policy = reading->policy;
    volcano->tree = queue_tree_for(reading, trace, volcano->conf.nests_queues);
    warn_of_unread_shares(&policy->notes, volcano, trace);
    volcano->hyper_nodes = hyper_node_tree_for(reading, trace, volcano->conf.keeps_to_tiers);
    volcano->creation_rank = rank_gangs(trace);
    EACH (shape, trace->catalog.shapes)
        volcano->has_affinity |= (*shape)->terms.len > 0;
    /* If the policy also has a kube-scheduler, the settings keep that scheduler's defaults. scheduler.c then
     * gives Volcano its own default limit, unless the user has set one. */
    if (!policy->places_by_kube) {
        default_request_limit(&policy->settings, SET_SCHEDULER_QPS);
        default_request_limit(&policy->settings, SET_SCHEDULER_BURST);
    }
    notes_add(&policy->notes, NOTE_WARNING,
              !policy->places_by_kube && setting_flag(&policy->settings, SET_ZERO_SCORES_REFUSE), "",
              "policies set faults.zeroScoresRefuse, which is a fault of kube-scheduler and not of Volcano, "
              "so it is ignored; remove the setting");
}

static void join(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    engine_add_scheduler(engine, volcano_scheduler_create(state, policy, engine, options->reference));
}

const struct component_type volcano_component = {
    .name = "Volcano",
    .declaration = &volcano_declaration,
    .places_pods = true,
    .scheduler_name = VOLCANO_SCHEDULER,
    .recognises = volcano_conf_recognises,
    .read = read_conf,
    .explained_by = explained_by,
    .prepare = prepare,
    .join = join,
};
