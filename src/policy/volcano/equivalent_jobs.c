#include "policy/volcano/equivalent_jobs.h"

#include "base/hash.h"
#include "policy/volcano/tiers.h"

/* 0 if the node that one such task gets could affect where the next one may go. */
static uint64_t task_equivalence_key(const struct session *session, uint32_t id)
{
    const struct shape *shape = task_shape(session, id);
    const struct pod_spec *spec = shape->spec;
    const struct volcano_task *task = &session->tasks.at[id];
    if (spec->has_pod_rules || spec->ports.len || shape->pvcs.len || spec->resource_claims.len ||
        spec->gated || cluster_pod(session->view, id)->only_node != NONE)
        return 0;
    if (task->nominated != NONE &&
        session->volcano->conf.preempts) /* trying it affects whether it may preempt */
        return 0;
    uint64_t equivalence_key =
        hash_mix(key_pair(spec->requests->id, spec->node_rules->id), shape->never_preempts);
    equivalence_key = hash_mix(equivalence_key, key_pair(task->role, (uint32_t)task->priority));
    EACH (image, spec->images)
        equivalence_key = hash_mix(equivalence_key, *image);
    /* The affinity terms of other pods can select this task by its namespace and labels. */
    return session->volcano->has_affinity
               ? hash_mix(equivalence_key, key_pair(shape->namespace, shape->labels->text))
               : equivalence_key;
}

uint64_t equivalent_jobs_key(const struct session *session, const struct job_info *job)
{
    if (!session->reuses_failures || job->pending.len == 0 || job->gang->volcano.subgroups.len ||
        (size_t)count_all(&job->counts) != job->pending.len)
        return 0;
    uint32_t first = job->pending.at[0];
    uint64_t equivalence_key = task_equivalence_key(session, first);
    EACH (id, job->pending)
        if (equivalence_key == 0 || task_equivalence_key(session, *id) != equivalence_key)
            return 0;
    equivalence_key = hash_mix(equivalence_key, key_pair(job->queue->id, (uint32_t)job->priority));
    equivalence_key = hash_mix(equivalence_key, key_pair((uint32_t)job->minimum, (uint32_t)job->pending.len));
    const struct network_request *network = &job->gang->volcano.network;
    equivalence_key =
        hash_mix(equivalence_key, key_pair((uint32_t)network->highest_tier, network->tier_name));
    equivalence_key = hash_mix(equivalence_key, network->mode);
    if (network->mode != NETWORK_NONE)
        EACH_RESOURCE (resource, session)
            equivalence_key =
                hash_mix(equivalence_key, hash_bytes(&job->min_resources[resource], sizeof(double)));
    EACH (id, job->pending)
        equivalence_key = hash_mix(equivalence_key, session->tasks.at[*id].nominated);
    for (uint32_t role = 0; role < job->role_count; role++)
        equivalence_key = hash_mix(equivalence_key, (uint32_t)job->roles[role].minimum);
    return equivalence_key;
}

/* The job's key as things now stand.  The key is 0 if an earlier action has placed or nominated some of its
 * tasks. It includes the vote on pipelining, because the sla plugin lets an overdue job keep room that an
 * otherwise equivalent job must give back. */
static uint64_t key_of(const struct session *session, const struct job_info *job)
{
    return job->equivalence_key && (size_t)job->counts.in[TASK_PENDING] == job->pending.len &&
                   job->nominated_in != session->number
               ? hash_mix(job->equivalence_key, ask_pipelined(session, job))
               : 0;
}

const struct job_info *equivalent_jobs_find_failure(const struct session *session, const struct job_info *job)
{
    return session->equivalent_jobs.count ? map_pointer(&session->equivalent_jobs, key_of(session, job))
                                          : NULL;
}

void equivalent_jobs_note_failure(struct session *session, const struct job_info *job)
{
    uint64_t key = key_of(session, job);
    if (key)
        map_set_pointer(&session->equivalent_jobs, key, job);
}
