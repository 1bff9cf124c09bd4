/* loaded.c - the adapter for a plugin from --plugin
 *
 * The plugin only picks pods.  The pass applies the filters, the eviction limits and PodDisruptionBudgets. */
#include "policy/descheduler/pass.h"
#include "policy/descheduler/registry.h"

static bool evict(void *context, uint32_t pod)
{
    struct pass *pass = context;
    struct pod_info *info = pod < pass->pod_index.by_pod.len ? pass->pod_index.by_pod.at[pod] : NULL;
    return info && pass_covers(pass, info->node) && pass_may_evict(pass, info) &&
           pass_evict(pass, info) == EVICTED;
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct loaded_args *args = given;
    if (!args->hooks->deschedule) {
        run_fail(pass->run,
                 "the plugin %s has no deschedule stage; implement that stage, or remove the plugin from the "
                 "descheduler's profile",
                 args->hooks->name);
        return;
    }
    if (!map_get(&pass->plugin_states, (uintptr_t)args))
        map_set_pointer(&pass->plugin_states, (uintptr_t)args,
                        args->hooks->start(args->hooks, args->json, engine_truth(pass->engine), pass->run));
    args->hooks->deschedule(map_pointer(&pass->plugin_states, (uintptr_t)args), evict, pass);
}

static void finish(struct pass *pass, const void *given)
{
    const struct loaded_args *args = given;
    if (map_get(&pass->plugin_states, (uintptr_t)args))
        args->hooks->stop(map_pointer(&pass->plugin_states, (uintptr_t)args));
}

const struct deschedule_plugin loaded_deschedule_plugin = { .run = run_pass, .finish = finish };
