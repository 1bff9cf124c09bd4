/* cohort_trees.c - link ClusterQueues and Cohorts into trees, and add up the quota that each Cohort holds */
#include <math.h>

#include "base/hash.h"
#include "policy/kueue/quota_usage.h"

struct tree_builder {
    holder_list *holders;
    quota_list *quotas;
    struct map by_key;    /* quotas, by holder, flavor and resource */
    index_vec *quotas_of; /* by holder */
};

static uint64_t key_of(uint32_t holder, const struct quota *quota)
{
    return hash_mix(key_pair(quota->flavor->name, quota->resource), holder);
}

static void index_quota(struct tree_builder *builder, uint32_t index)
{
    const struct quota *quota = vec_address(*builder->quotas, index);
    map_set_index(&builder->by_key, key_of(quota->holder, quota), index);
    vec_push(builder->quotas_of[quota->holder], index);
}

/* The quota must be complete, with all that its own children lend. */
static void lend_to_parent(struct tree_builder *builder, uint32_t index)
{
    struct quota quota = *vec_address(*builder->quotas, index);
    uint32_t cohort = builder->holders->at[quota.holder].parent;
    quota.kept = fmax(0, quota.nominal - quota.lending_limit);
    quota.parent = cohort == NONE ? NONE : map_index(&builder->by_key, key_of(cohort, &quota));
    if (cohort != NONE && quota.parent == NONE) {
        quota.parent = (uint32_t)builder->quotas->len;
        vec_push(*builder->quotas, (struct quota){ cohort, quota.resource, quota.flavor,
                                                   .borrowing_limit = INFINITY, .lending_limit = INFINITY });
        index_quota(builder, quota.parent);
    }
    if (cohort != NONE)
        builder->quotas->at[quota.parent].nominal += quota.nominal - quota.kept;
    builder->quotas->at[index] = quota;
}

static void link_holders(struct arena *arena, holder_list *holders)
{
    index_vec *children = NEW(index_vec, holders->len);
    for (uint32_t index = 0; index < holders->len; index++) {
        struct quota_holder *holder = &holders->at[index];
        int32_t height = 0;
        for (holder->root = index; holders->at[holder->root].parent != NONE;) {
            holder->root = holders->at[holder->root].parent;
            height++;
            holders->at[holder->root].height = MAX(holders->at[holder->root].height, height);
        }
        if (holder->parent != NONE)
            vec_push(children[holder->parent], index);
    }
    for (size_t index = 0; index < holders->len; index++)
        arena_keep(arena, holders->at[index].children, children[index]);
    free(children);
}

/* The most that the Cohort could get of the resource, in all flavors that its tree has. */
static double lendable_in(const struct tree_builder *builder, const struct kueue_setup *setup,
                          uint32_t cohort, uint32_t resource)
{
    double sum = 0;
    EACH (index, builder->quotas_of[builder->holders->at[cohort].root]) {
        const struct quota *at_root = &builder->quotas->at[*index];
        uint32_t nearest = NONE;
        if (at_root->resource != resource)
            continue;
        for (uint32_t above = cohort; nearest == NONE; above = builder->holders->at[above].parent)
            nearest = map_index(&builder->by_key, key_of(above, at_root));
        sum += quota_usage_ceiling(&(struct quota_usage){ .setup = setup }, nearest);
    }
    return sum;
}

static void lend_upwards(struct tree_builder *builder)
{
    const holder_list *holders = builder->holders;
    int32_t highest = 0;
    EACH (holder, *holders)
        highest = MAX(highest, holder->height);
    for (int32_t height = 0; height <= highest; height++)
        for (size_t holder = 0; holder < holders->len; holder++)
            if (holders->at[holder].height == height)
                EACH (quota, builder->quotas_of[holder])
                    lend_to_parent(builder, *quota);
}

void build_cohort_trees(struct arena *arena, holder_list *holders, quota_list *quotas,
                        struct kueue_setup *setup)
{
    struct tree_builder builder = { holders, quotas, { 0 }, NEW(index_vec, holders->len) };
    link_holders(arena, holders);
    for (uint32_t index = 0; index < quotas->len; index++)
        index_quota(&builder, index);
    lend_upwards(&builder);
    setup->quotas.at = quotas->at;
    EACH (quota, *quotas) {
        for (quota->pool = (uint32_t)(quota - quotas->at); quotas->at[quota->pool].parent != NONE;)
            quota->pool = quotas->at[quota->pool].parent;
        if (quota->parent != NONE)
            quota->lendable =
                lendable_in(&builder, setup, holders->at[quota->holder].parent, quota->resource);
    }
    for (size_t holder = 0; holder < holders->len; holder++)
        arena_keep(arena, holders->at[holder].quotas, builder.quotas_of[holder]);
    arena_keep(arena, setup->holders, *holders);
    arena_keep(arena, setup->quotas, *quotas);
    free(builder.quotas_of);
    map_release(&builder.by_key);
}
