/* demand_builder.h - the state and the steps that the files in this folder share to build the demand */
#ifndef INPUT_DEMAND_DEMAND_BUILDER_H
#define INPUT_DEMAND_DEMAND_BUILDER_H

#include "base/samples.h"
#include "decode/batch_objects.h"
#include "input/demand/selected_labels.h"
#include "input/history/admission.h"
#include "input/objects/places.h"

/* The recorded versions and pods of one workload.  It has the same index as the workload in the demand. */
struct workload_history {
    VEC(const struct version *) versions;
    index_vec pods;            /* in order of creation */
    samples earlier_run_times; /* of its pods that had succeeded before the trace's start */
    uint32_t previous;         /* an earlier workload of the same name, or NONE */
    usec usual_run_time;       /* of the pods of its CronJob's other Jobs, or 0 */
    /* For an operator's workload: */
    VEC(const struct earlier_pod *) earlier_pods;
    uint32_t group;
};

struct demand_builder {
    struct trace *trace;
    struct admission *admission;
    const struct places *places;
    struct batch_objects batch;
    VEC(struct workload_history) workload_histories;
    uint32_t *task_of;     /* by recorded pod */
    uint32_t *revision_of; /* by recorded pod */
    struct selected_labels selected_labels;
    struct map autoscaled_sizes;         /* see demand_autoscaled_size */
    usec until;                          /* when runs will end, or NEVER */
    struct cron_history *cron_histories; /* by the CronJob's id */
    int64_t cron_runs;                   /* the Jobs that CronJobs have asked for so far */
};

static inline bool demand_selects_by(struct demand_builder *builder, const char *label_key)
{
    return label_is_selected(&builder->selected_labels, builder->trace, builder->admission->decoder,
                             label_key);
}

/* Make the workloads, assign each recorded pod to its top-level owner, and decide which workloads get a
 * modelled controller. */
void demand_build_owners(struct demand_builder *builder);

/* Count a job that gets no pods, because its spec.managedBy names `manager`. */
void note_managed_elsewhere(struct trace *trace, sym namespace, sym job, sym manager);

/* Whether the pod is one of the placeholders with which YuniKorn reserves room for a gang.  The scheduler
 * creates those, so they are not demand. */
bool is_placeholder(struct demand_builder *builder, const struct recorded_pod *pod);

/* Make a modelled workload's revisions and its steps, and give each of its recorded pods a revision. */
void demand_build_revisions(struct demand_builder *builder, uint32_t workload);

/* Make the tasks of a workload's recorded pods, or of pods with no owner if `workload` is NONE. */
void demand_build_tasks(struct demand_builder *builder, uint32_t workload, const index_vec *pods);

/* For a Volcano Job.  demand_build_roles is called instead of demand_build_revisions, and makes a revision
 * for each entry of spec.tasks.  demand_build_volcano_job is called after demand_build_tasks, and adds tasks
 * for the pods that were not recorded. */
void demand_build_roles(struct demand_builder *builder, uint32_t workload);
void demand_build_volcano_job(struct demand_builder *builder, uint32_t workload);

/* For a workload of KIND_OPERATOR_WORKLOAD.  The first two give it a further version of its object, and
 * operator_continues returns false if that version needs a new workload.  demand_build_operator is called
 * instead of demand_build_revisions and demand_build_tasks. */
bool operator_continues(struct demand_builder *builder, uint32_t workload, const struct version *version);
void operator_ends(struct demand_builder *builder, uint32_t workload, const struct version *cause);
bool operator_can_be_modelled(struct demand_builder *builder, uint32_t workload);
void demand_build_operator(struct demand_builder *builder, uint32_t workload);

/* Call the first before any task is made, and the second after the last.  It adds further workloads. */
void demand_link_cron_jobs(struct demand_builder *builder);
void demand_build_cron_jobs(struct demand_builder *builder);

/* Return the labels of a Job's pods, with those that the API server adds to its template. */
sym job_pod_labels(struct demand_builder *builder, const struct workload *job,
                   const struct workload_spec *spec, sym labels);

/* Give each index of an Indexed Job a shape, if something selects pods by their index. */
void shape_job_indexes(struct demand_builder *builder, const struct workload_spec *spec,
                       struct revision *revision);

/* Assign every task and every revision to a gang.  Call this after all tasks are made. */
void demand_build_gangs(struct demand_builder *builder);

/* The objects that describe a gang, collected for read_gang_spec.  It has the same index as the gang in the
 * demand. */
struct gang_draft {
    const struct write *owner;       /* the first version of its first workload, or NULL */
    const struct version *admission; /* Kueue's Workload for it, or NULL */
    const struct write *declaration; /* its PodGroup, else its owner, else its first pod; or NULL */
    const struct gang_tags *owner_tags, *pod_tags;
    const struct pod_spec *native_member; /* of a pod that joins a native gang, or NULL */
    VEC(struct gang_part) parts;
    bool already_running; /* one of its pods was on a node before the trace began */
};

/* The steps of demand_build_gangs, in order.  read_gang_spec takes ownership of the draft's parts. */
void remove_kueue_selectors(struct demand_builder *builder);
void read_gang_spec(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft);
void read_volcano_terms(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft);
void read_koordinator_gangs(struct demand_builder *builder, const struct gang_draft *drafts);
void undo_kueue_admissions(struct demand_builder *builder, const struct gang_draft *drafts);
void measure_gang_run_times(struct trace *trace);

/* For a gang whose pods name a PodGroup that the input lacks: take it to need all its pods, and say so. */
void guess_absent_pod_group(struct demand_builder *builder, struct gang *gang,
                            const struct gang_draft *draft);

/* For read_gang_spec.  Return false if the gang is not one of Kubernetes' own. */
bool read_native_gang(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft);

/* Return the parts from which the shape was made, without the priority and the preemption policy, which
 * admit() adds. */
static inline struct shape_parts shape_parts_of(const struct shape *shape)
{
    return (struct shape_parts){ .namespace = shape->namespace,
                                 .labels = shape->labels->text,
                                 .spec = shape->spec->text,
                                 .owner_selector = shape->owner_selector_text };
}

/* Give the tasks and the revisions their delays.  Call this after all tasks are made. */
void demand_build_delays(struct demand_builder *builder);

/* Take the effects of the recorded admission out of the demand, and find what it shows of the API server. */
void demand_build_admission(struct demand_builder *builder);

/* Make a snapshot's PodDisruptionBudgets count the pods that their status counts. */
void demand_build_pdbs(struct trace *trace);

/* Add the outages that a log shows. */
void demand_build_outages(struct trace *trace);

/* Remove the cordons that a recorded descheduler set from the demand's steps. */
void demand_build_cordons(struct trace *trace);

/* Mark the steps that a recorded node autoscaler caused.  Call this after the steps are sorted. */
void demand_build_autoscaling(struct trace *trace);

/* Call the first before any revision is made.  demand_autoscaled_size then gives the most replicas that a
 * modelled pod autoscaler may give the workload, or 0.  Call the last after the steps are sorted: it marks
 * the steps that leave the replicas to such an autoscaler. */
void demand_find_pod_autoscalers(struct demand_builder *builder);
int32_t demand_autoscaled_size(const struct demand_builder *builder, const struct workload *workload);
void demand_build_pod_autoscalers(struct demand_builder *builder);

/* Replace the steps of claims, volumes and StorageClasses.  Call this after every shape is made. */
void demand_build_pvcs(struct trace *trace);

#endif
