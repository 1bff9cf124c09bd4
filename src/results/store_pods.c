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
    const struct catalog *catalog = run->catalog;
    const struct workload *owner =
        pod->workload == NONE ? NULL : &run->trace->demand.workloads.at[pod->workload];
    const char *owner_name = owner ? catalog_text(catalog, owner->name) : NULL;
    const char *name = run_pod_name(run, pod, &out->names[out->added++ % ROWS_IN_BATCH]);
    const struct cell cells[] = {
        integer_cell(out->first_rowid + id),
#define COLUMN(name, type, cell) cell,
#include "results/db/pod_columns.def"
#undef COLUMN
    };
    rows_add_cells(&out->rows, cells, ARRAY_LEN(cells));
}

void pod_rows_close(struct pod_rows *out)
{
    rows_close(&out->rows);
}
