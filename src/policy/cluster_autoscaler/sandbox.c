#include "policy/cluster_autoscaler/sandbox.h"

void sandbox_init(struct sandbox *sandbox, const struct trace *trace, const struct kube_config *config,
                  bool reference)
{
    struct cluster *cluster =
        cluster_create(&trace->catalog, trace->demand.claims.at, reference ? CENSUS_RECOUNTED : CENSUS_KEPT);
    *sandbox = (struct sandbox){ .cluster = cluster,
                                 .decider = decider_create(config, cluster,
                                                           reference ? DECIDE_REFERENCE : DECIDE_FAST) };
}

void sandbox_release(struct sandbox *sandbox)
{
    decider_destroy(sandbox->decider);
    cluster_destroy(sandbox->cluster);
    vec_release(sandbox->undo);
}

static void make(struct sandbox *sandbox, struct change change, struct change reverse)
{
    cluster_apply(sandbox->cluster, &change);
    vec_push(sandbox->undo, reverse);
}

void sandbox_add_node(struct sandbox *sandbox, const struct object *node)
{
    make(sandbox, (struct change){ .type = CHANGE_PUT, .object = node },
         (struct change){ .type = CHANGE_DROP, .object = node });
}

void sandbox_remove_node(struct sandbox *sandbox, uint32_t node)
{
    const struct object *object = sandbox->cluster->nodes[node];
    make(sandbox, (struct change){ .type = CHANGE_DROP, .object = object },
         (struct change){ .type = CHANGE_PUT, .object = object });
}

void sandbox_add_ghost(struct sandbox *sandbox, const struct shape *shape, uint32_t node)
{
    uint32_t pod = sandbox->next_ghost++;
    make(sandbox, (struct change){ .type = CHANGE_POD_FOUND, .id = pod, .node = node, .shape = shape },
         (struct change){ .type = CHANGE_POD_GONE, .id = pod });
}

uint32_t sandbox_place(struct sandbox *sandbox, uint32_t pod, const index_vec *nodes, size_t from)
{
    const struct change unbind = { .type = CHANGE_POD_UNBOUND, .id = pod };
    uint32_t before = sandbox->cluster->pods.at[pod].node;
    if (before != NONE)
        make(sandbox, unbind,
             (struct change){ .type = CHANGE_POD_BOUND,
                              .id = pod,
                              .node = before,
                              .gpu = sandbox->cluster->pods.at[pod].gpu });
    uint32_t position = from < nodes->len ? decider_first_fit(sandbox->decider, pod, 0, nodes, from) : NONE;
    if (position != NONE)
        make(sandbox, (struct change){ .type = CHANGE_POD_BOUND, .id = pod, .node = nodes->at[position] },
             unbind);
    return position;
}

void sandbox_undo_to(struct sandbox *sandbox, size_t mark)
{
    while (sandbox->undo.len > mark) {
        const struct change *reverse = &sandbox->undo.at[--sandbox->undo.len];
        sandbox->next_ghost -= reverse->type == CHANGE_POD_GONE;
        cluster_apply(sandbox->cluster, reverse);
    }
}
