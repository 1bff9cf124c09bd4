#include "policy/cluster_autoscaler/cluster_snapshot.h"

void cluster_snapshot_init(struct cluster_snapshot *snapshot, const struct run *run,
                           const struct kube_config *config, bool reference)
{
    struct cluster *cluster = cluster_create(run->catalog, run->trace->demand.pvcs.at,
                                             reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT);
    *snapshot = (struct cluster_snapshot){ .cluster = cluster,
                                           .framework = framework_create(
                                               config, cluster, reference ? DECIDE_REFERENCE : DECIDE_FAST) };
}

void cluster_snapshot_release(struct cluster_snapshot *snapshot)
{
    framework_destroy(snapshot->framework);
    cluster_destroy(snapshot->cluster);
    vec_release(snapshot->undo);
}

static void make(struct cluster_snapshot *snapshot, struct change change, struct change reverse)
{
    cluster_apply(snapshot->cluster, &change);
    vec_push(snapshot->undo, reverse);
}

void cluster_snapshot_put_node(struct cluster_snapshot *snapshot, const struct object *node)
{
    const struct object *before = cluster_object(snapshot->cluster, KIND_NODE, node->id);
    make(snapshot, (struct change){ .type = CHANGE_PUT, .object = node },
         (struct change){ .type = before ? CHANGE_PUT : CHANGE_DROP, .object = before ? before : node });
}

void cluster_snapshot_remove_node(struct cluster_snapshot *snapshot, uint32_t node)
{
    const struct object *object = snapshot->cluster->nodes[node];
    make(snapshot, (struct change){ .type = CHANGE_DROP, .object = object },
         (struct change){ .type = CHANGE_PUT, .object = object });
}

void cluster_snapshot_add_daemon(struct cluster_snapshot *snapshot, const struct shape *shape, uint32_t node)
{
    uint32_t pod = snapshot->next_daemon_id++;
    make(snapshot, (struct change){ .type = CHANGE_POD_FOUND, .id = pod, .node = node, .shape = shape },
         (struct change){ .type = CHANGE_POD_GONE, .id = pod });
}

uint32_t cluster_snapshot_place(struct cluster_snapshot *snapshot, uint32_t pod, const index_vec *nodes,
                                size_t from)
{
    const struct change unbind = { .type = CHANGE_POD_UNBOUND, .id = pod };
    uint32_t before = cluster_pod(snapshot->cluster, pod)->node;
    if (before != NONE)
        make(snapshot, unbind,
             (struct change){ .type = CHANGE_POD_BOUND,
                              .id = pod,
                              .node = before,
                              .gpu = cluster_pod(snapshot->cluster, pod)->gpu });
    uint32_t position =
        from < nodes->len ? framework_first_fit(snapshot->framework, pod, 0, nodes, from) : NONE;
    if (position != NONE)
        make(snapshot, (struct change){ .type = CHANGE_POD_BOUND, .id = pod, .node = nodes->at[position] },
             unbind);
    return position;
}

void cluster_snapshot_undo_to(struct cluster_snapshot *snapshot, size_t mark)
{
    while (snapshot->undo.len > mark) {
        const struct change *reverse = &snapshot->undo.at[--snapshot->undo.len];
        snapshot->next_daemon_id -= reverse->type == CHANGE_POD_GONE;
        cluster_apply(snapshot->cluster, reverse);
    }
}
