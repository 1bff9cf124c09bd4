#include "results/metrics/shares.h"

#include "base/hash.h"
#include "results/db/rows.h"
#include "results/metrics/level.h"

struct share_of_queue {
    const char *queue, *resource;
    double unit;
    struct level used, entitled;
    double entitlement; /* the latest amount */
    bool is_entitled, is_used;
};

struct shares {
    const struct catalog *catalog;
    VEC(struct share_of_queue) all;
    struct map places; /* by queue and resource: an index in `all` */
};

static struct share_of_queue *share_for(struct shares *shares, sym queue, uint32_t resource)
{
    if (map_index(&shares->places, key_pair(queue, resource)) == NONE) {
        map_set_index(&shares->places, key_pair(queue, resource), shares->all.len);
        vec_push(shares->all,
                 (struct share_of_queue){ .queue = catalog_text(shares->catalog, queue),
                                          .resource = catalog_resource_name(shares->catalog, resource),
                                          .unit = resource == RESOURCE_CPU ? 1000 : 1 });
    }
    return vec_address(shares->all, map_index(&shares->places, key_pair(queue, resource)));
}

static bool has_queues(const struct run *run)
{
    for (size_t gang = 1; gang < run->trace->demand.gangs.len; gang++)
        if (run->gangs[gang].queue != run->gangs[0].queue)
            return true;
    return run->entitlements.len;
}

static void add_use(struct shares *shares, const struct run *run, const struct run_pod *pod)
{
    EACH (need, pod->shape->spec->requests->needs) {
        if (need->resource == RESOURCE_PODS)
            continue;
        struct share_of_queue *share = share_for(shares, run->gangs[pod->member.gang].queue, need->resource);
        share->is_used = true;
        level_change(&share->used, pod->scheduled, run->end, (double)need->value);
        level_change(&share->used, pod->ended, run->end, -(double)need->value);
    }
}

static int by_names(const void *left, const void *right)
{
    const struct share_of_queue *a = left;
    const struct share_of_queue *b = right;
    return a->queue != b->queue ? strcmp(a->queue, b->queue) : strcmp(a->resource, b->resource);
}

void store_shares(struct database *database, int64_t run_id, const struct run *run)
{
    struct shares shares = { .catalog = run->catalog };
    if (run->end <= 0 || !has_queues(run))
        return;
    EACH (pod, run->pods)
        if (pod->member.gang != NONE)
            add_use(&shares, run, pod);
    EACH (change, run->entitlements) {
        struct share_of_queue *share = share_for(&shares, change->queue, change->resource);
        level_change(&share->entitled, change->time, run->end, change->amount - share->entitlement);
        share->entitlement = change->amount;
        share->is_entitled = true;
    }
    vec_sort(shares.all, by_names);
    struct rows rows = rows_open(database, "queue_shares", run_id);
    EACH (share, shares.all) {
        level_finish(&share->used);
        level_finish(&share->entitled);
        for (size_t i = 0; share->is_used && i < LEVEL_INTERVALS; i++)
            rows_add(&rows, real_cell(seconds(run->end) * (double)(i + 1) / LEVEL_INTERVALS),
                     text_cell(share->queue), text_cell(share->resource),
                     real_cell(share->used.mean[i] / share->unit),
                     share->is_entitled ? real_cell(share->entitled.mean[i] / share->unit) : text_cell(NULL));
    }
    rows_close(&rows);
    vec_release(shares.all);
    map_release(&shares.places);
}
