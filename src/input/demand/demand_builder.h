/* demand_builder.h - shared by the files that distil demand from history */
#ifndef INPUT_DEMAND_DEMAND_BUILDER_H
#define INPUT_DEMAND_DEMAND_BUILDER_H

#include "decode/batch_objects.h"
#include "input/history/admission.h"
#include "input/objects/places.h"

/* What history holds of one workload; the same index as in the demand. */
struct workload_history {
    VEC(const struct version *) versions;
    index_vec pods;    /* in order of creation */
    uint32_t previous; /* an earlier workload of the same name, or NONE */
};

struct demand_builder {
    struct trace *trace;
    struct admission *admission;
    const struct places *places;
    struct batch_objects batch;
    VEC(struct workload_history) workload_histories;
    uint32_t *task_of;     /* by recorded pod */
    uint32_t *revision_of; /* by recorded pod */
};

/* Make the workloads, give each recorded pod to its top owner, and decide which controllers are modelled. */
void demand_build_owners(struct demand_builder *builder);

/* YuniKorn's stand-ins for a gang's members are its own doing, and no demand. */
bool is_placeholder(struct demand_builder *builder, const struct recorded_pod *pod);

/* Make a modelled workload's revisions and its steps, and give each of its recorded pods a revision. */
void demand_build_revisions(struct demand_builder *builder, uint32_t workload);

/* Make the tasks of a workload's recorded pods, or of pods with no owner if `workload` is NONE. */
void demand_build_tasks(struct demand_builder *builder, uint32_t workload, const index_vec *pods);

/* For a roster: the first takes the place of demand_build_revisions, and the second follows
 * demand_build_tasks. */
void demand_build_roles(struct demand_builder *builder, uint32_t workload);
void demand_build_volcano_job(struct demand_builder *builder, uint32_t workload);

/* Give every task and template its gang, once all tasks are made. */
void demand_build_gangs(struct demand_builder *builder);

/* What is known of a gang before its terms are read; the same index as in the demand. */
struct gang_draft {
    const struct write *owner;       /* the first body of its first workload, or NULL */
    const struct version *admission; /* Kueue's Workload for it, or NULL */
    const struct write *declaration; /* its PodGroup, else its owner, else its first pod; or NULL */
    const struct gang_tags *owner_tags, *pod_tags;
    VEC(struct gang_part) parts;
    bool already_running;
};

/* The steps of demand_build_gangs.  The first takes the draft's parts. */
void read_gang_spec(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft);
void undo_kueue_admissions(struct demand_builder *builder, const struct gang_draft *drafts);
void measure_gang_run_times(struct trace *trace);

/* What a shape was made from, less what admission adds. */
static inline struct shape_parts shape_parts_of(const struct shape *shape)
{
    return (struct shape_parts){ .namespace = shape->namespace,
                                 .labels = shape->labels->text,
                                 .spec = shape->spec->text,
                                 .owner_selector = shape->owner_selector_text };
}

/* Take a recorded descheduler's cordons out of the steps. */
void demand_build_cordons(struct trace *trace);
/* Mark the steps that were a recorded autoscaler's doing, once all are in order. */
void demand_build_autoscaling(struct trace *trace);

/* Decide where each PersistentVolumeClaim's volume can be attached.  Call this after every shape is made. */
void demand_build_pvcs(struct trace *trace);

#endif
