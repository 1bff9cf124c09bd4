/* distil.h - shared by the files that distil demand from history */
#ifndef INPUT_DISTIL_H
#define INPUT_DISTIL_H

#include "input/fold.h"

/* What history holds of one workload; the same index as in the demand. */
struct dossier {
    VEC(const struct version *) versions;
    index_vec pods;    /* in order of creation */
    uint32_t previous; /* an earlier workload of the same name, or NONE */
};

struct distiller {
    struct trace *trace;
    struct admission *admission;
    VEC(struct dossier) dossiers;
    uint32_t *task_of;     /* by recorded pod */
    uint32_t *revision_of; /* by recorded pod */
};

/* Make the workloads, give each recorded pod to its top owner, and decide which controllers are modelled. */
void distil_owners(struct distiller *distiller);

/* Make a modelled workload's revisions and its steps, and give each of its recorded pods a revision. */
void distil_revisions(struct distiller *distiller, uint32_t workload);

/* Make the tasks of a workload's recorded pods, or of pods with no owner if `workload` is NONE. */
void distil_tasks(struct distiller *distiller, uint32_t workload, const index_vec *pods);

#endif
