#include "model/typical_pods.h"

#include "base/hash.h"

enum { COVERED_PERCENT = 95 };

static struct typical_pod kind_of(const struct catalog *catalog, const struct shape *shape, int64_t pods)
{
    const struct requests *requests = shape->spec->requests;
    return (struct typical_pod){ shape, shape->spec->node_rules, amount_of(requests->needs, RESOURCE_CPU),
                                 gpu_need(catalog, requests), pods };
}

/* Typical pods with the same node rules are kept next to one another, so that each node is tested against
 * those rules only once. */
void typical_pods_add(struct catalog *catalog, const struct shape *shape, int64_t pods)
{
    size_t place = 0;
    while (place < catalog->typical_pods.len &&
           catalog->typical_pods.at[place].rules != shape->spec->node_rules)
        place++;
    if (catalog->typical_pods.len < MOST_TYPICAL_PODS)
        vec_insert(catalog->typical_pods, place, kind_of(catalog, shape, pods));
}

/* Count the pods of each shape.  A workload with fewer recorded pods than its largest size counts at that
 * size. */
static int64_t *count_pods(const struct catalog *catalog, const struct demand *demand)
{
    int64_t *pods = NEW(int64_t, catalog->shapes.len);
    int64_t *counted = NEW(int64_t, demand->workloads.len);
    EACH (task, demand->tasks) {
        pods[task->shape->id]++;
        if (task->workload != NONE)
            counted[task->workload]++;
    }
    EACH (step, demand->steps) {
        if (step->type != STEP_WORKLOAD)
            continue;
        const struct workload *workload = &demand->workloads.at[step->subject];
        int64_t more = (workload->batch ? workload->size : step->workload.replicas) - counted[step->subject];
        if (more <= 0 || step->workload.revision >= workload->revisions.len)
            continue;
        const struct shape *shape = workload->revisions.at[step->workload.revision].shape;
        counted[step->subject] += more;
        if (shape)
            pods[shape->id] += more;
    }
    free(counted);
    return pods;
}

static int commonest_first(const void *left, const void *right, void *catalog)
{
    const struct typical_pod *a = left;
    const struct typical_pod *b = right;
    if (a->pods != b->pods)
        return COMPARE(b->pods, a->pods);
    if (a->cpu != b->cpu)
        return COMPARE(b->cpu, a->cpu);
    if (a->gpu != b->gpu)
        return COMPARE(b->gpu, a->gpu);
    return strcmp(catalog_text(catalog, b->shape->spec->text), catalog_text(catalog, a->shape->spec->text));
}

void typical_pods_choose(struct catalog *catalog, const struct demand *demand)
{
    if (catalog->gpus.resource == NONE)
        return;
    int64_t *pods = count_pods(catalog, demand);
    VEC(struct typical_pod) kinds = { 0 };
    struct map places = { 0 };
    int64_t total = 0;
    EACH (shape, catalog->shapes) {
        struct typical_pod kind = kind_of(catalog, *shape, pods[(*shape)->id]);
        uint64_t key = hash_mix(hash_mix(kind.rules->id, (uint64_t)kind.cpu), (uint64_t)kind.gpu);
        total += kind.pods;
        if (map_index(&places, key) != NONE) {
            vec_address(kinds, map_index(&places, key))->pods += kind.pods;
        } else if (kind.pods) {
            map_set_index(&places, key, kinds.len);
            vec_push(kinds, kind);
        }
    }
    vec_sort_with(kinds, commonest_first, catalog);
    int64_t covered = 0;
    catalog->typical_pods.len = 0;
    for (size_t i = 0; i < kinds.len && 100 * covered < COVERED_PERCENT * total;
         covered += kinds.at[i++].pods)
        typical_pods_add(catalog, kinds.at[i].shape, kinds.at[i].pods);
    map_release(&places);
    vec_release(kinds);
    free(pods);
}

void typical_gpu_pods_for(const struct catalog *catalog, const struct object *node,
                          struct typical_gpu_pods *takers)
{
    const struct node_rules *rules = NULL;
    bool selected = false;
    takers->len = 0;
    takers->all_pods = 0;
    EACH (kind, catalog->typical_pods) {
        if (kind->rules != rules)
            selected = node_rules_select(rules = kind->rules, node);
        takers->all_pods += kind->pods;
        if (selected && kind->gpu)
            takers->at[takers->len++] = kind;
    }
}

/* A pod that fits on the node could use every GPU that has room for it.  A pod that does not fit could use
 * none. */
int64_t gpu_fragments(const struct typical_gpu_pods *takers, const struct gpu_room *room, int64_t spare_cpu)
{
    int64_t idle = MAX(0, room->idle) * WHOLE_GPU;
    int64_t partly_free[MOST_SHARED_GPUS];
    size_t shared = 0;
    int64_t all_free = idle;
    for (uint8_t gpu = 1; gpu <= room->last; gpu++)
        if (room->taken[gpu] && gpu_free(room, gpu) > 0)
            all_free += partly_free[shared++] = gpu_free(room, gpu);
    int64_t usable = 0;
    EACH (taker, *takers) {
        const struct typical_pod *kind = *taker;
        int64_t its = idle >= kind->gpu ? idle : 0;
        for (size_t i = 0; i < shared; i++)
            its += partly_free[i] >= kind->gpu ? partly_free[i] : 0;
        usable += kind->cpu <= spare_cpu ? its * kind->pods : 0;
    }
    return all_free * takers->all_pods - usable;
}
