/* extended_resource_toleration.c - the admission plugin that lets a pod onto the nodes tainted for its GPUs
 *
 * If the plugin is off, this names the Pending pods that it might have helped. */
#include "engine/actions.h"
#include "policy/common/extended_resources.h"
#include "policy/component/component.h"

#define HOW_TO_ENABLE                                                                                        \
    "if the cluster adds that toleration, as GKE, EKS and AKS do, use --set "                                \
    "admission.extendedResourceToleration=true"

struct tolerator {
    struct controller base;
    struct engine *engine;
    struct map taints;
    struct map shapes; /* the result of mutate_pod, by the original's id */
    struct decoder decoder;
    struct error err;
};

static const struct shape *mutate_pod(struct controller *self, const struct shape *shape)
{
    struct tolerator *tolerator = (struct tolerator *)self;
    struct run *run = engine_run(tolerator->engine);
    if (untolerated_resource(run->catalog, shape, &tolerator->taints) == NONE)
        return shape;
    if (!tolerator->decoder.catalog)
        decoder_init(&tolerator->decoder, run_edit_catalog(run), &tolerator->err);
    if (!map_get(&tolerator->shapes, shape->id))
        map_set_pointer(&tolerator->shapes, shape->id,
                        with_extended_resource_tolerations(&tolerator->decoder, shape, &tolerator->taints));
    return map_pointer(&tolerator->shapes, shape->id);
}

static bool is_kept_off(const struct run *run, const struct run_pod *pod, uint32_t resource)
{
    struct taint taint = { .key = run->catalog->resources.at[resource], .effect = EFFECT_NO_SCHEDULE };
    EACH (toleration, pod->shape->spec->node_rules->tolerations)
        if (toleration->key == taint.key)
            return false;
    return !node_rules_tolerate(pod->shape->spec->node_rules, &taint);
}

static void name_pending_pods(struct controller *self)
{
    struct tolerator *tolerator = (struct tolerator *)self;
    struct run *run = engine_run(tolerator->engine);
    EACH (pod, run->pods) {
        uint32_t resource = pod->outcome == OUTCOME_PENDING
                                ? untolerated_resource(run->catalog, pod->shape, &tolerator->taints)
                                : NONE;
        struct full_name room;
        if (resource == NONE || !is_kept_off(run, pod, resource))
            continue;
        notes_count(&run->notes, NOTE_WARNING, run_pod_name(run, pod, &room),
                    "Pending pods request %s, and do not tolerate the taint of that name; " HOW_TO_ENABLE,
                    catalog_resource_name(run->catalog, resource));
        vec_push(
            run->obstacles,
            (struct run_obstacle){
                "ExtendedResourceToleration", GOAL_PLACE, NONE, (uint32_t)(pod - run->pods.at),
                "the pod does not tolerate the taint named after a resource that it requests; " HOW_TO_ENABLE,
                NULL });
    }
}

static void destroy(struct controller *self)
{
    struct tolerator *tolerator = (struct tolerator *)self;
    map_release(&tolerator->taints);
    map_release(&tolerator->shapes);
    decoder_release(&tolerator->decoder);
    free(tolerator);
}

static void join(const void *config, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops when_on = { .mutate_pod = mutate_pod, .destroy = destroy };
    static const struct controller_ops when_off = { .finish = name_pending_pods, .destroy = destroy };
    struct run *run = engine_run(engine);
    struct map taints = { 0 };
    (void)config, (void)policy, (void)options;
    EACH (version, run->trace->history.versions)
        if (version->object->kind == KIND_NODE)
            add_resource_taints(run->catalog, version->object, &taints);
    EACH (node, run->addable_nodes)
        add_resource_taints(run->catalog, *node, &taints);
    if (taints.count == 0)
        return;
    struct tolerator *tolerator = NEW(struct tolerator, 1);
    *tolerator = (struct tolerator){
        .base = { own_flag(&run->settings, &extended_resource_toleration_setting) ? &when_on : &when_off,
                  NEVER },
        .engine = engine,
        .taints = taints
    };
    engine_add_controller(engine, &tolerator->base);
}

static void calibrate(const struct trace *trace, struct settings *settings)
{
    if (trace->demand.tolerates_extended_resources)
        settings_put(settings, setting_of(settings, &extended_resource_toleration_setting), 1, FROM_TRACE);
}

static const struct declaration declaration = {
    .settings = (const struct setting_type *const[]){ &extended_resource_toleration_setting, NULL },
};

const struct component_type extended_resource_toleration_component = {
    .name = "ExtendedResourceToleration",
    .is_built_in = true,
    .declaration = &declaration,
    .calibrate = calibrate,
    .join = join,
};
