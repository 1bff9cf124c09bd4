#include "policy/volcano/room.h"

#include "model/gpus.h"

static void lengthen(struct room_adjustment *adjustment, struct cluster *view, size_t old_nodes, size_t nodes)
{
    for (size_t resource = 0; resource < view->catalog->resources.len; resource++) {
        int64_t *longer = ARENA_NEW(&view->arena, int64_t, nodes);
        for (size_t node = 0; node < old_nodes; node++)
            longer[node] = adjustment->amounts[resource][node];
        adjustment->amounts[resource] = longer;
    }
}

void room_follow_nodes(struct room *room, struct cluster *view)
{
    size_t nodes = view->object_slots[KIND_NODE];
    if (nodes == room->nodes)
        return;
    lengthen(&room->tentative, view, room->nodes, nodes);
    lengthen(&room->stopping, view, room->nodes, nodes);
    room->nodes = nodes;
}

void room_init(struct room *room, struct cluster *view)
{
    size_t resources = view->catalog->resources.len;
    *room = (struct room){ .tentative.amounts = ARENA_NEW(&view->arena, int64_t *, resources),
                           .stopping.amounts = ARENA_NEW(&view->arena, int64_t *, resources) };
    room_follow_nodes(room, view);
}

void room_adjust(struct room_adjustment *adjustment, const struct requests *requests, uint32_t node, int sign,
                 int entries)
{
    EACH (need, requests->needs)
        adjustment->amounts[need->resource][node] += need->value * sign * entries;
    adjustment->entries += (size_t)entries;
}

struct kube_config *room_configure(const struct room *room, const struct kube_config *config,
                                   struct cluster *view)
{
    struct kube_config *copy = arena_copy(&view->arena, config, sizeof *config);
    copy->profiles =
        arena_copy(&view->arena, config->profiles, config->profile_count * sizeof *config->profiles);
    for (struct profile *profile = copy->profiles; profile < copy->profiles + copy->profile_count; profile++)
        for (size_t i = 0; i < profile->plugin_count; i++)
            if (profile->plugins[i].plugin->checks_resources)
                profile->plugins[i].args = room;
    return copy;
}

static bool has_entries(const struct room *room)
{
    return room && room->tentative.entries + room->stopping.entries > 0;
}

/* podsim does not track which GPU a stopping pod will free.  A task that waits for that GPU passes here, and
 * is checked again once the pod has gone. */
static filter_status lacks_devices(const struct call *call, uint32_t node)
{
    const struct cluster *view = call->cycle->cluster;
    const struct requests *requests = call->cycle->shape->spec->requests;
    const struct room *room = call->args;
    bool awaits = has_entries(room) && call->plugin != &idle_room_plugin &&
                  room->stopping.amounts[view->catalog->gpus.resource][node] > 0;
    return awaits || gpus_fit(view, requests, node) ? 0 : gpu_need_bit(view->catalog, requests);
}

/* A stopping pod still counts towards the node's limit on pods, because Volcano's predicate for that limit
 * looks only at the view. */
static filter_status filter(const struct call *call, uint32_t node)
{
    const struct room *room = call->args;
    amounts needs = call->cycle->shape->spec->requests->needs;
    filter_status lacking = 0;
    for (size_t i = 0; i < needs.len; i++) {
        uint32_t resource = needs.at[i].resource;
        int64_t extra =
            has_entries(room) && resource != RESOURCE_PODS ? room->stopping.amounts[resource][node] : 0;
        if (has_entries(room) && call->plugin == &idle_room_plugin)
            extra = MIN(extra, room->tentative.amounts[resource][node]);
        if (needs.at[i].value > cluster_spare(call->cycle->cluster, resource, node) + extra)
            lacking |= REASON(i);
    }
    return lacking | (call->cycle->shape->spec->requests->gpu_milli ? lacks_devices(call, node) : 0);
}

VECTORISED static uint64_t filter_block(const struct call *call, const struct node_snapshot *node_snapshot,
                                        size_t first)
{
    uint64_t lacking = 0;
    if (has_entries(call->args) || call->cycle->shape->spec->requests->gpu_milli) {
        for (size_t i = 0; i < BLOCK && first + i < node_snapshot->order.len; i++)
            lacking |= filter(call, node_snapshot->order.at[first + i]) ? BIT(i) : 0;
        return ~lacking;
    }
    EACH (need, call->cycle->shape->spec->requests->needs) {
        const double *allocatable = node_snapshot->allocatable[need->resource] + first;
        const double *used = node_snapshot->used[need->resource] + first;
        double request = (double)need->value;
        for (uint64_t i = 0; i < BLOCK; i++)
            lacking |= (uint64_t)(used[i] + request > allocatable[i]) << i;
    }
    return ~lacking;
}

static filter_status first_shortage(const struct call *call, uint32_t node)
{
    amounts needs = call->cycle->shape->spec->requests->needs;
    filter_status lacking = filter(call, node);
    static const uint32_t named_first[] = { RESOURCE_CPU, RESOURCE_MEMORY };
    for (size_t rank = 0; rank < ARRAY_LEN(named_first); rank++)
        EACH_BIT (i, lacking)
            if (needs.at[i].resource == named_first[rank])
                return REASON(i);
    return lacking ? REASON(bits_lowest(lacking)) : 0;
}

/* A task that requests nothing can only be refused by the node's limit on pods. */
static void describe(const struct call *call, unsigned reason, struct text *out)
{
    amounts needs = call->cycle->shape->spec->requests->needs;
    if (needs.len == 1)
        text_format(out, "node(s) pod number exceeded");
    else
        text_format(out, "Insufficient %s",
                    catalog_resource_name(call->cycle->cluster->catalog, needs.at[reason].resource));
}

#define ROOM_PLUGIN                                                                                          \
    .name = "resources", .points = FILTERING, .dependence = DEPENDS_ON_USAGE, .checks_resources = true,      \
    .describe = describe

const struct kube_plugin idle_room_plugin = { ROOM_PLUGIN, .filter = filter, .filter_block = filter_block };
const struct kube_plugin future_room_plugin = { ROOM_PLUGIN, .filter = filter, .filter_block = filter_block };
const struct kube_plugin first_shortage_plugin = { ROOM_PLUGIN, .filter = first_shortage };
