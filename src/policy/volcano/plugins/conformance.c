/* conformance.c - never evict pods in kube-system, or pods with a system-critical PriorityClass */
#include "policy/volcano/session.h"

struct args {
    sym system_namespace, cluster_critical, node_critical;
};

static const void *configure(struct arguments *arguments)
{
    struct catalog *catalog = arguments->decoder->catalog;
    struct args *args = ARENA_NEW(&catalog->arena, struct args, 1);
    args->system_namespace = catalog_intern(catalog, "kube-system");
    args->cluster_critical = catalog_intern(catalog, "system-cluster-critical");
    args->node_critical = catalog_intern(catalog, "system-node-critical");
    return args;
}

static void not_critical(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                         index_vec *victims)
{
    (void)task;
    const struct args *args = call->args;
    EACH (candidate, *candidates) {
        const struct shape *shape = task_shape(call->session, *candidate);
        if (shape->namespace != args->system_namespace &&
            shape->spec->priority_class != args->cluster_critical &&
            shape->spec->priority_class != args->node_critical)
            vec_push(*victims, *candidate);
    }
}

const struct volcano_plugin volcano_conformance = {
    .name = "conformance",
    .configure = configure,
    .preemptable = not_critical,
    .reclaimable = not_critical,
    .gang_preemptable = not_critical,
    .gang_reclaimable = not_critical,
    .checks_victims_separately = true,
};
