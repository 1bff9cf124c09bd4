#include "analysis/survive/baseline.h"

#include "base/hash.h"

static bool ends_short_elsewhere(const struct hit_workload *workload)
{
    return !workload->was_on_nodes && workload->recovery == NEVER;
}

static uint64_t key_of(const struct hit_workload *workload)
{
    return hash_mix(key_pair(workload->namespace, workload->name), workload->kind);
}

bool baseline_is_needed(const struct survival *survival)
{
    EACH (outage, survival->cases)
        EACH (workload, outage->workloads)
            if (ends_short_elsewhere(workload))
                return true;
    return false;
}

void baseline_excuse(const struct outage_case *baseline, const struct catalog *catalog,
                     struct survival *survival)
{
    struct map short_anyway = { 0 };
    EACH (workload, baseline->workloads) {
        if (workload->recovery != NEVER)
            continue;
        map_set_pointer(&short_anyway, key_of(workload), workload);
        notes_add(&survival->notes, NOTE_WARNING, 1,
                  catalog_full_name(catalog, workload->namespace, workload->name).text,
                  "workloads lose pods for good even if no node is lost, which no case is blamed for");
    }
    EACH (outage, survival->cases) {
        size_t kept = 0;
        EACH (workload, outage->workloads) {
            const struct hit_workload *anyway = map_pointer(&short_anyway, key_of(workload));
            if (!anyway || !ends_short_elsewhere(workload) || workload->ready_at_end < anyway->ready_at_end)
                outage->workloads.at[kept++] = *workload;
        }
        outage->workloads.len = kept;
    }
    map_release(&short_anyway);
}
