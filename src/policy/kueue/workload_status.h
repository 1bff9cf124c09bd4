/* workload_status.h - read what a real Kueue decided from a Workload's status: its flavors and its domains */
#ifndef POLICY_KUEUE_WORKLOAD_STATUS_H
#define POLICY_KUEUE_WORKLOAD_STATUS_H

#include "model/trace.h"
#include "policy/kueue/controller.h"

struct admission_reader {
    const struct catalog *catalog;
    const struct kueue_setup *setup;
    VEC(const struct object *) nodes; /* the last version of each, by id */
    struct map leaves;                /* nodes, by a flavor and the values that name their lowest domain */
    struct map has_leaves;            /* by flavor */
};

/* `catalog` is the trace's, or an overlay of it. */
struct admission_reader admission_reader_make(const struct trace *trace, const struct catalog *catalog,
                                              const struct kueue_setup *setup);
void admission_reader_release(struct admission_reader *reader);

/* Read one item of status.admission.podSetAssignments for a pod set of the plan.  Returns false if the plan's
 * queue lacks one of the flavors.  Its domains are appended to `out`; one that is not in the input has the
 * node NONE. */
bool read_assignment(struct admission_reader *reader, const struct job_plan *plan, uint32_t set,
                     struct value assignment, struct flavor_choice *flavors, placements *out);
bool has_known_nodes(const placements *list);

/* JOB_ABSENT if it has finished; otherwise pending, admitted or evicted. */
enum job_phase workload_phase(struct value workload);
/* The item of a list, such as spec.podSets, that has this name; or an absent value. */
struct value item_named(struct value list, const char *name);
/* A number of pods, within podsim's bounds; 0 if it is absent. */
int32_t stated_count(struct value value);

#endif
