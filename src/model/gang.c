#include "model/gang.h"

#include "base/map.h"

static int by_priority(const void *left, const void *right)
{
    const struct gang_part *a = *(const struct gang_part *const *)left;
    const struct gang_part *b = *(const struct gang_part *const *)right;
    return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a, b);
}

int32_t *gang_choose_members(const struct gang *gang, int32_t count)
{
    VEC(const struct gang_part *) parts = { 0 };
    struct map of_role = { 0 };
    int32_t *taken = NEW(int32_t, gang->parts.len);
    EACH (part, gang->parts)
        vec_push(parts, part);
    vec_sort(parts, by_priority);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < parts.len; i++) {
            const struct gang_part *part = parts.at[i];
            int32_t more = MIN(count, part->count - taken[part - gang->parts.at]);
            if (round == 0)
                more = MIN(more, part->role_minimum - (int32_t)map_get(&of_role, part->role));
            map_add(&of_role, part->role, more);
            taken[part - gang->parts.at] += more;
            count -= more;
        }
    }
    map_release(&of_role);
    vec_release(parts);
    return taken;
}

void gang_add_requests(const struct gang *gang, int32_t count, double *sums)
{
    int32_t *taken = gang_choose_members(gang, count);
    EACH (part, gang->parts)
        EACH (need, part->shape->spec->requests->needs)
            sums[need->resource] += (double)taken[part - gang->parts.at] * (double)need->value;
    free(taken);
}
