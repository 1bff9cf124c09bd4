#include "results/store_pods.h"

void pod_rows_open(struct pod_rows *out, struct database *database, int64_t run_id)
{
    out->rows = rows_open(database, "pods", run_id);
    out->rows.numbered = true;
    out->first_rowid = 1 + database_number(database, "SELECT max(rowid) FROM pods", 0);
    out->added = 0;
}

void pod_rows_add(struct pod_rows *out, const struct run *run, const struct run_pod *pod, uint32_t id)
{
    const struct catalog *catalog = &run->trace->catalog;
    const struct workload *owner =
        pod->workload == NONE ? NULL : &run->trace->demand.workloads.at[pod->workload];
    const char *owner_name = owner ? catalog_text(catalog, owner->name) : NULL;
    const char *name = run_pod_name(run, pod, &out->names[out->added++ % ROWS_IN_BATCH]);
    rows_add(
        &out->rows, integer_cell(out->first_rowid + id), text_cell(catalog_text(catalog, pod->namespace)),
        text_cell(name), text_cell(owner && owner->batch ? owner_name : NULL),
        integer_cell(pod->shape ? pod->shape->priority : 0), time_cell(pod->created),
        time_cell(pod->scheduled), time_cell(pod->ended), time_cell(run_wait_end(run, pod) - pod->created),
        node_cell(catalog, pod->node), text_cell(outcome_name(pod->outcome)), integer_cell(id),
        text_cell(owner_name), time_cell(pod->started), time_cell(pod->stopping), integer_cell(pod->in_place),
        index_cell(pod->replaces), integer_cell(pod->attempts), time_cell(pod->waits[CAUSE_SCHEDULING]),
        time_cell(pod->waits[CAUSE_BEHIND]), time_cell(pod->waits[CAUSE_BACKOFF]),
        time_cell(pod->waits[CAUSE_REQUEST_LIMIT]), index_cell(pod->shape ? pod->shape->id : NONE),
        node_cell(catalog, pod->only_node), time_cell(pod->choice.decided), time_cell(pod->freed),
        integer_cell(pod->choice.scan_start), node_cell(catalog, pod->choice.runner_up), time_cell(pod->held),
        index_cell(pod->gpu && pod->node != NONE ? pod->gpu : NONE));
}

void pod_rows_close(struct pod_rows *out)
{
    rows_close(&out->rows);
}
