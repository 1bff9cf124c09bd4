/* subgroups.h - the parts of a job that are placed together, each in one HyperNode
 *
 * A task's partitionPolicy, or a PodGroup's subGroupPolicy, divides a job's tasks into subgroups.  The tasks
 * that no policy selects form one more subgroup, which takes the job's own network topology.  A job with
 * neither a policy nor a topology has no subgroups. */
#ifndef POLICY_VOLCANO_SUBGROUPS_H
#define POLICY_VOLCANO_SUBGROUPS_H

#include "policy/volcano/session.h"

/* Set the `subgroup` of a new task. */
void subgroups_add_task(struct session *session, uint32_t id);

/* After a job has changed, update each subgroup's list of tasks. */
void subgroups_refresh(struct session *session, struct job_info *job);

/* Whether the job or any of its subgroups states a networkTopology. */
bool job_has_topology(const struct job_info *job);

/* Whether the task is pending, has no scheduling gate and requests some resource. */
bool task_awaits_room(const struct session *session, uint32_t task);
bool subgroup_awaits_room(const struct session *session, const struct subgroup *subgroup);

/* The lowest HyperNode that has all of the subgroup's tasks that hold a node or are pipelined, or NONE. */
uint32_t subgroup_hyper_node(const struct session *session, const struct subgroup *subgroup);

/* Replace the contents of `found` by the HyperNodes to try, as network_search does. */
void list_hyper_nodes_for_job(struct session *session, const struct job_info *job, bool by_eviction,
                              index_vec *found);
void list_hyper_nodes_for_subgroup(struct session *session, const struct subgroup *subgroup, uint32_t within,
                                   bool by_eviction, index_vec *found);

/* The subgroups that still get a turn. */
struct subgroup_turn {
    const struct subgroup *subgroup;
    bool is_required; /* the job needs it to reach a policy's minimum of subgroups */
};
typedef VEC(struct subgroup_turn) subgroup_turns;

/* List the job's subgroups that have a task awaiting room.  The caller releases the list. */
subgroup_turns subgroups_list_waiting(const struct session *session, const struct job_info *job);

/* Move the subgroup that now goes first to the end of the list, and return it; NULL if none is left. */
const struct subgroup *subgroups_first(const struct session *session, subgroup_turns *turns);

#endif
