/* kube_stages.c - call a loaded plugin's stages from kube-scheduler's extension points */
#include "policy/plugin_host/kube_stages.h"

#include <inttypes.h>

#include "policy/kube/framework/loop.h"
#include "policy/plugin_host/instance.h"

/* Limits for each pod.  Without them, a run would never end if a plugin always failed a binding, or kept
 * preempting to no effect. */
enum { MOST_FAILED_BINDS = 100, MOST_VICTIMS = 1000 };

enum { HIGHEST_SCORE = 100 };

static const struct podsim_plugin *stages_of(const struct call *call)
{
    return &as_loaded(call->plugin)->stages;
}

static podsim_pod pod_of(const struct call *call)
{
    return (podsim_pod){ call->cycle->pod_id };
}

/* The instance, for a stage that may read only what depends_on declares.  NULL if the plugin must not be
 * called, because there is no run or the run has failed. */
static inline podsim_call *instance_as_declared(const struct call *call)
{
    podsim_call *instance = call->state;
    if (!instance->run && call->cycle->run)
        instance_start(instance, as_loaded(call->plugin), call->args, call->cycle->cluster, call->cycle->run);
    instance->reads = instance->declared_reads;
    instance->loop = NULL;
    return instance->run && !instance->run->failed ? instance : NULL;
}

/* The instance, for a stage that may read anything, and may allow and reject pods. */
static podsim_call *instance_for_acting(const struct call *call)
{
    podsim_call *instance = instance_as_declared(call);
    if (instance) {
        instance->reads = READS_EVERYTHING;
        instance->loop = call;
    }
    return instance;
}

/* The instance, for a stage that may read anything, but may not allow or reject pods. */
static podsim_call *instance_for_reading(const struct call *call)
{
    podsim_call *instance = instance_for_acting(call);
    if (instance)
        instance->loop = NULL;
    return instance;
}

static inline bool refuses(podsim_call *instance, podsim_status status, const char *stage)
{
    bool is_refusal = status == PODSIM_UNSCHEDULABLE || status == PODSIM_UNRESOLVABLE;
    if (!is_refusal && status != PODSIM_SUCCESS && status != PODSIM_SKIP)
        podsim_fail(instance,
                    "its %s returned %d, which is not a valid status for that stage; see podsim-plugin(3)",
                    stage, (int)status);
    return is_refusal;
}

static filter_status take_reason(podsim_call *instance)
{
    if (instance->reason.len == 0)
        text_format(&instance->reason, "node(s) didn't satisfy plugin(s) [%s]",
                    instance->plugin->stages.name);
    filter_status reason = reasons_status(&instance->reasons, text_string(&instance->reason));
    text_reset(&instance->reason);
    return reason;
}

static const void *configure(struct decoder *decoder, struct value args)
{
    return catalog_text(
        decoder->catalog,
        value_exists(args) ? decode_intern(decoder, field_filter_copy(args, &(struct field)ANY(""))) : 0);
}

static enum stage pre_filter(const struct call *call)
{
    podsim_call *instance = instance_as_declared(call);
    if (!instance || !stages_of(call)->pre_filter)
        return instance ? STAGE_RUN : STAGE_SKIP;
    text_reset(&instance->reason);
    podsim_status status = stages_of(call)->pre_filter(instance, pod_of(call));
    if (refuses(instance, status, "pre_filter")) {
        const char *reason = instance->reason.len ? text_string(&instance->reason) : call->plugin->name;
        call->cycle->refusal = symbols_text(&instance->names, symbols_intern(&instance->names, reason));
    }
    return status == PODSIM_SKIP ? STAGE_SKIP : STAGE_RUN;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_as_declared(call);
    podsim_status status =
        instance ? stages_of(call)->filter(instance, pod_of(call), (podsim_node){ node }) : PODSIM_SUCCESS;
    if (status == PODSIM_SUCCESS || !refuses(instance, status, "filter"))
        return 0;
    return take_reason(instance) | (status == PODSIM_UNRESOLVABLE ? UNRESOLVABLE : 0);
}

static void describe(const struct call *call, unsigned reason, struct text *out)
{
    reasons_describe(&((const podsim_call *)call->state)->reasons, reason, out);
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    podsim_call *instance = instance_as_declared(call);
    if (!instance || !stages_of(call)->pre_score)
        return instance ? STAGE_RUN : STAGE_SKIP;
    bool sees_nodes = stages_of(call)->depends_on == PODSIM_DEPENDS_ON_ANYTHING;
    podsim_status status = stages_of(call)->pre_score(
        instance, pod_of(call), sees_nodes ? (const podsim_node *)nodes : NULL, sees_nodes ? count : 0);
    if (refuses(instance, status, "pre_score"))
        podsim_fail(instance, "its pre_score refused a pod, which that stage may not do; refuse the pod in "
                              "pre_filter or filter");
    return status == PODSIM_SUCCESS ? STAGE_RUN : STAGE_SKIP;
}

static inline int64_t own_score(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_as_declared(call);
    return instance ? stages_of(call)->score(instance, pod_of(call), (podsim_node){ node }) : 0;
}

/* A cache may ask for the score of a node that another filter refuses, and a score out of range is no error
 * there.  But the cache holds only 32 bits.  So such a score is cached as 1, and from then on the plugin is
 * asked again for the scores of the feasible nodes. */
static int64_t score(const struct call *call, uint32_t node)
{
    int64_t given = own_score(call, node);
    if (given >= 0 && given <= (stages_of(call)->normalize ? INT32_MAX : HIGHEST_SCORE))
        return given;
    ((podsim_call *)call->state)->had_score_out_of_range = true;
    return 1;
}

static int64_t checked(const struct call *call, uint32_t node, int64_t given)
{
    podsim_call *instance = call->state;
    if (given >= 0 && given <= HIGHEST_SCORE)
        return given;
    podsim_fail(instance,
                "its score of %" PRId64 " for the pod %s on the node %s is out of range; %s from 0 to 100",
                given, instance_pod_name(instance, call->cycle->pod_id).text,
                catalog_node_name(instance->cluster->catalog, node),
                stages_of(call)->normalize ? "make normalize produce scores"
                                           : "add a normalize stage, or return scores");
    return 0;
}

static bool check_scores(const struct call *call, const uint32_t *nodes, size_t count)
{
    bool must_recheck = ((const podsim_call *)call->state)->had_score_out_of_range;
    for (size_t i = 0; must_recheck && i < count; i++)
        checked(call, nodes[i], own_score(call, nodes[i]));
    return must_recheck;
}

static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    for (size_t i = 0; ((const podsim_call *)call->state)->had_score_out_of_range && i < count; i++)
        scores[i] = own_score(call, nodes[i]);
    podsim_call *instance = instance_as_declared(call);
    if (instance && stages_of(call)->normalize)
        stages_of(call)->normalize(instance, pod_of(call), (const podsim_node *)nodes, scores, count);
    for (size_t i = 0; i < count; i++)
        scores[i] = instance ? checked(call, nodes[i], scores[i]) : 0;
}

static uint8_t choose_gpu(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_for_reading(call);
    if (!instance)
        return 0;
    size_t chosen = stages_of(call)->choose_gpu(instance, pod_of(call), (podsim_node){ node });
    const int32_t *room = NULL;
    if (chosen < podsim_node_gpus(instance, (podsim_node){ node }, &room) &&
        room[chosen] >= call->cycle->shape->spec->requests->gpu_milli)
        return instance->gpu_numbers.at[chosen];
    podsim_fail(instance,
                "its choose_gpu gave %zu for the pod %s on the node %s; return the index, in "
                "podsim_node_gpus, of a GPU that has room for the pod",
                chosen, instance_pod_name(instance, call->cycle->pod_id).text,
                catalog_node_name(instance->cluster->catalog, node));
    return 0;
}

static bool pre_enqueue(const struct call *call)
{
    podsim_call *instance = instance_for_reading(call);
    return !instance ||
           !refuses(instance, stages_of(call)->pre_enqueue(instance, pod_of(call)), "pre_enqueue");
}

static struct queue_place queue_sort(const struct call *call, usec arrived)
{
    podsim_call *instance = instance_for_reading(call);
    podsim_place place =
        instance ? stages_of(call)->queue_sort(instance, pod_of(call)) : (podsim_place){ 0, arrived };
    return (struct queue_place){ place.first, place.second };
}

static bool preempt_for_pod(void *context, uint32_t victim)
{
    const struct call *call = context;
    podsim_call *instance = call->state;
    struct engine *engine = loop_engine(call);
    if (cluster_pod(instance->cluster, victim)->priority >= call->cycle->pod->priority ||
        instance->run->pods.at[victim].scheduled == NEVER ||
        map_add(&instance->victims, call->cycle->pod_id, 1) > MOST_VICTIMS)
        return false;
    engine_preempt(engine, victim, call->cycle->pod_id,
                   engine_now(engine) + 2 * setting_duration(&instance->run->settings, SET_API_LATENCY));
    return true;
}

static void post_filter(const struct call *call, struct reason *reason)
{
    (void)reason;
    podsim_call *instance = instance_for_acting(call);
    if (!instance)
        return;
    instance->evict = preempt_for_pod;
    instance->evict_context = (void *)call;
    stages_of(call)->post_filter(instance, pod_of(call));
    instance->evict = NULL;
}

static bool reserve(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_for_acting(call);
    return !instance ||
           !refuses(instance, stages_of(call)->reserve(instance, pod_of(call), (podsim_node){ node }),
                    "reserve");
}

static void unreserve(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_for_acting(call);
    if (instance)
        stages_of(call)->unreserve(instance, pod_of(call), (podsim_node){ node });
}

static struct permit permit(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_for_acting(call);
    podsim_status status =
        instance ? stages_of(call)->permit(instance, pod_of(call), (podsim_node){ node }) : PODSIM_SUCCESS;
    if (status == PODSIM_WAIT)
        return (struct permit){ PERMIT_WAIT,
                                instance->permit_timeout,
                                { CAUSE_CONSTRAINT, call->plugin->name, NEVER } };
    return (struct permit){ .answer = refuses(instance, status, "permit") ? PERMIT_REFUSE : PERMIT_ALLOW };
}

static bool bind(const struct call *call, uint32_t node)
{
    podsim_call *instance = instance_for_reading(call);
    if (!instance ||
        !refuses(instance, stages_of(call)->bind(instance, pod_of(call), (podsim_node){ node }), "bind"))
        return true;
    notes_count(&instance->run->notes, NOTE_WARNING, "",
                "bindings failed in the bind stage of the plugin %s; podsim put the pods back in the queue",
                call->plugin->name);
    if (map_add(&instance->failed_binds, call->cycle->pod_id, 1) == MOST_FAILED_BINDS)
        podsim_fail(instance, "its bind refused the pod %s %d times; refuse the pod in filter instead",
                    instance_pod_name(instance, call->cycle->pod_id).text, MOST_FAILED_BINDS);
    return false;
}

/* A placeholder has every extension point, because the stored configuration may enable it at any of them. */
static uint64_t points_of(const struct loaded_plugin *plugin)
{
    const struct podsim_plugin *stages = &plugin->stages;
    const bool has[POINTS] = {
        [AT_PRE_ENQUEUE] = stages->pre_enqueue,
        [AT_QUEUE_SORT] = stages->queue_sort,
        [AT_PRE_FILTER] = stages->pre_filter || stages->filter,
        [AT_FILTER] = stages->filter,
        [AT_POST_FILTER] = stages->post_filter,
        [AT_PRE_SCORE] = stages->score,
        [AT_SCORE] = stages->score,
        [AT_RESERVE] = stages->reserve || stages->unreserve,
        [AT_PERMIT] = stages->permit,
        [AT_BIND] = stages->bind,
    };
    uint64_t points = 0;
    for (enum point point = 0; point < POINTS; point++)
        points |= has[point] || !plugin->library ? BIT(point) : 0;
    return points;
}

static enum dependence dependence_of(const struct podsim_plugin *stages)
{
    if (stages->depends_on == PODSIM_DEPENDS_ON_NODE)
        return DEPENDS_ON_NODE;
    /* The DEPENDS_ON_USAGE cache holds only sums of scores, which cannot be normalised. */
    return stages->depends_on == PODSIM_DEPENDS_ON_USAGE && !stages->normalize ? DEPENDS_ON_USAGE
                                                                               : DEPENDS_ON_ANYTHING;
}

void adapt_to_kube(struct loaded_plugin *plugin)
{
    const struct podsim_plugin *stages = &plugin->stages;
    plugin->kube = (struct kube_plugin){
        .name = stages->name,
        .points = points_of(plugin),
        .dependence = dependence_of(stages),
        .opaque = stages->depends_on == PODSIM_DEPENDS_ON_ANYTHING,
        .needs_pre_filter = stages->pre_filter,
        .needs_pre_score = stages->pre_score,
        .configure = configure,
        .state_size = sizeof(podsim_call),
        .release = instance_release,
        .pre_filter = pre_filter,
        .filter = stages->filter || !plugin->library ? filter : NULL,
        .describe = describe,
        .pre_score = pre_score,
        .score = stages->score || !plugin->library ? score : NULL,
        .normalize = normalize,
        .check_scores = dependence_of(stages) == DEPENDS_ON_USAGE ? check_scores : NULL,
        .choose_gpu = stages->choose_gpu ? choose_gpu : NULL,
        .retry_events = POD_EVENTS | NODE_EVENTS,
        .pre_enqueue = stages->pre_enqueue ? pre_enqueue : NULL,
        .queue_sort = stages->queue_sort ? queue_sort : NULL,
        .post_filter = stages->post_filter ? post_filter : NULL,
        .reserve = stages->reserve ? reserve : NULL,
        .unreserve = stages->unreserve ? unreserve : NULL,
        .permit = stages->permit ? permit : NULL,
        .bind = stages->bind ? bind : NULL,
    };
}
