/* residents.c - summarise the pods on a node */
#include "model/storage/binder.h"
#include "policy/karpenter/karpenter.h"

static bool selector_has_key(const struct selector *selector, sym key)
{
    EACH (requirement, *selector)
        if (requirement->key == key)
            return true;
    return false;
}

bool shape_minds_capacity_type(const struct karpenter *karpenter, const struct shape *shape)
{
    const struct node_rules *rules = shape->spec->node_rules;
    sym key = karpenter->capacity_key;
    bool minds = shape_claim_count(shape) || selector_has_key(&rules->selector, key);
    EACH (term, rules->affinity.required)
        minds |= selector_has_key(&term->labels, key);
    EACH (preference, rules->affinity.preferred)
        minds |= selector_has_key(&preference->term.labels, key);
    EACH (spread, shape->spread)
        minds |= spread->topology == key;
    EACH (term, shape->terms)
        minds |= term->topology == key;
    return minds;
}

/* A node costs 1, and each pod about 1 more, by its priority and its deletion cost.  The sum is kept in whole
 * numbers, so that it does not depend on the order of the pods. */
#define UNIT_OF_COST ((int64_t)1 << 27)

static int64_t cost_of_pod(const struct karpenter *karpenter, uint32_t pod)
{
    sym annotations = engine_pod_annotations(karpenter->engine, pod);
    int64_t cost = UNIT_OF_COST + 4 * (int64_t)karpenter->cluster->pods.at[pod].shape->priority +
                   (annotations ? deletion_cost_in(catalog_text(karpenter->run->catalog, annotations)) : 0);
    return MAX(0, MIN(cost, 10 * UNIT_OF_COST));
}

static void add_size(size_classes *classes, int64_t size, int64_t other)
{
    size_t place = 0;
    while (place < classes->len && classes->at[place].size > size)
        place++;
    if (place == classes->len || classes->at[place].size != size) {
        struct size_class added =
            place ? classes->at[place - 1] : (struct size_class){ .least_other = other };
        added.size = size;
        vec_insert(*classes, place, added);
    }
    for (; place < classes->len; place++) {
        classes->at[place].pods++;
        classes->at[place].total += size;
        classes->at[place].least_other = MIN(classes->at[place].least_other, other);
    }
}

const struct residents *residents_of_node(const struct karpenter *karpenter, uint32_t node)
{
    struct residents *residents = &karpenter->residents.at[node];
    if (residents->is_current)
        return residents;
    residents_release(residents);
    *residents = (struct residents){ .is_current = !karpenter->reference };
    int64_t cost = UNIT_OF_COST;
    EACH (pod, karpenter->cluster->pods_on_node[node]) {
        const struct shape *shape = karpenter->cluster->pods.at[*pod].shape;
        residents->has_annotated |= pod_protected_until(karpenter, *pod) != 0;
        if (!must_move(karpenter, *pod))
            continue;
        if (residents->movable++ == 0 ||
            planning_order(karpenter->cluster, *pod, residents->first_planned) < 0)
            residents->first_planned = *pod;
        residents->minds_capacity_type |= shape_minds_capacity_type(karpenter, shape);
        cost += cost_of_pod(karpenter, *pod);
        EACH (need, shape->spec->requests->needs)
            if (need->resource <= RESOURCE_MEMORY && need->value > 0)
                add_size(&residents->sizes[need->resource], need->value,
                         amount_of(shape->spec->requests->needs, other_resource(need->resource)));
    }
    residents->disruption_cost = (double)cost / (double)UNIT_OF_COST;
    return residents;
}

void residents_release(struct residents *residents)
{
    for (size_t resource = 0; resource < ARRAY_LEN(residents->sizes); resource++)
        vec_release(residents->sizes[resource]);
}
