#include "model/quota_usage.h"

int64_t *quota_usage_set(struct quota_usage *usage, const struct object *quota, bool exists)
{
    vec_extend(usage->uses, (size_t)quota->id + 1);
    struct quota_use *use = vec_address(usage->uses, quota->id);
    if (!use->is_listed) {
        *use = (struct quota_use){ .next = map_index(&usage->first, quota->namespace), .is_listed = true };
        map_set_index(&usage->first, quota->namespace, quota->id);
    }
    free(use->used);
    use->quota = exists ? quota : NULL;
    use->used = exists ? NEW(int64_t, quota_spec_of(quota)->limits.len) : NULL;
    return use->used;
}

bool quota_usage_count(struct quota_usage *usage, const struct catalog *catalog, const struct shape *shape,
                       int delta)
{
    bool covered = false;
    for (uint32_t id = map_index(&usage->first, shape->namespace); id != NONE; id = usage->uses.at[id].next)
        if (usage->uses.at[id].quota)
            covered |= quota_count(catalog, usage->uses.at[id].quota, shape, delta, usage->uses.at[id].used);
    return covered;
}

const struct object *quota_usage_refusing(const struct quota_usage *usage, const struct catalog *catalog,
                                          const struct shape *shape, struct text *why)
{
    for (uint32_t id = map_index(&usage->first, shape->namespace); id != NONE; id = usage->uses.at[id].next) {
        const struct quota_use *use = &usage->uses.at[id];
        if (use->quota && quota_refuses(catalog, use->quota, use->used, shape, why))
            return use->quota;
    }
    return NULL;
}

void quota_usage_release(struct quota_usage *usage)
{
    EACH (use, usage->uses)
        free(use->used);
    vec_release(usage->uses);
    map_release(&usage->first);
}
