/* devices.c - the component that applies devices' gates and taints, writes their table, and counts what a run
 * left out about them */
#include "engine/actions.h"
#include "model/devices/omissions.h"
#include "policy/component/component.h"
#include "policy/component/policy.h"
#include "policy/devices/gated_objects.h"
#include "policy/devices/taint_eviction.h"
#include "run/device_table.h"

struct auditor {
    struct controller base;
    struct engine *engine;
    bool has_karpenter, has_kueue;
};

static void note_components(const struct auditor *auditor, struct run *run, const struct run_pod *pod)
{
    struct full_name room;
    bool is_queued = pod->member.gang != NONE && run->trace->demand.gangs.at[pod->member.gang].local_queue;
    if (auditor->has_karpenter)
        notes_count(&run->notes, NOTE_GUESS, run_pod_name(run, pod, &room),
                    "pods claim devices, so Karpenter launches no node for them, as with its default "
                    "ignoreDRARequests: true");
    if (auditor->has_kueue && is_queued)
        note_device_omission(
            &run->notes, run_pod_name(run, pod, &room),
            "pods claim devices, which podsim's Kueue counts against no quota; check those pods yourself");
}

/* The claims of pods that never needed a scheduler matter only if other pods compete for their devices. */
static void finish(struct controller *self)
{
    const struct auditor *auditor = (const struct auditor *)self;
    struct run *run = engine_run(auditor->engine);
    struct device_audit audit = { .cluster = engine_truth(auditor->engine),
                                  .features =
                                      settings_release(&run->settings).features | run->settings.gates_in_use,
                                  .notes = &run->notes };
    EACH (pod, run->pods) {
        if (pod->already_on_node)
            continue;
        device_audit_shape(&audit, pod->shape);
        if (pod->shape->spec->resource_claims.len)
            note_components(auditor, run, pod);
    }
    EACH (pod, run->pods)
        if (pod->already_on_node && audit.found_claims)
            device_audit_shape(&audit, pod->shape);
    device_audit_finish(&audit);
}

static const struct object *mutate_object(struct controller *self, const struct object *object)
{
    return drop_gated_device_fields(engine_run(((struct auditor *)self)->engine), object);
}

static bool has_component(const struct policy *policy, const char *name)
{
    for (size_t type = 0; component_types[type]; type++)
        if (policy->components[type] && same(component_types[type]->name, name))
            return true;
    return false;
}

static void join(const void *config, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops ops = { .mutate_object = mutate_object, .finish = finish };
    struct run *run = engine_run(engine);
    bool is_needed = engine_truth(engine)->devices;
    (void)config, (void)options;
    EACH (shape, run->catalog->shapes)
        is_needed |= (*shape)->spec->resource_claims.len > 0;
    if (!is_needed)
        return;
    struct auditor *auditor = NEW(struct auditor, 1);
    *auditor = (struct auditor){
        { &ops, NEVER }, engine, has_component(policy, "karpenter"), has_component(policy, "Kueue")
    };
    engine_add_controller(engine, &auditor->base);
    if (engine_truth(engine)->devices)
        add_device_taint_eviction(engine);
    run_state(run, &device_table_declaration);
}

const struct component_type devices_component = {
    .name = "devices",
    .is_built_in = true,
    .declaration = &device_table_declaration,
    .join = join,
};
