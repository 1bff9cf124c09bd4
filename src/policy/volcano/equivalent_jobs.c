#include "policy/volcano/equivalent_jobs.h"

#include "base/hash.h"
#include "policy/volcano/tiers.h"

/* 0 if where one such task goes could bear on where the next may. */
static uint64_t task_likeness(const struct session *session, uint32_t id)
{
    const struct shape *shape = task_shape(session, id);
    const struct pod_spec *spec = shape->spec;
    const struct volcano_task *task = &session->tasks.at[id];
    if (spec->has_pod_rules || spec->ports.len || shape->pvcs.len || spec->gated ||
        session->view->pods.at[id].only_node != NONE)
        return 0;
    uint64_t likeness = hash_mix(key_pair(spec->requests->id, spec->node_rules->id), shape->never_preempts);
    likeness = hash_mix(likeness, key_pair(task->role, (uint32_t)task->priority));
    EACH (image, spec->images)
        likeness = hash_mix(likeness, *image);
    /* Other pods' terms can pick it out by its labels. */
    return session->volcano->has_affinity
               ? hash_mix(likeness, key_pair(shape->namespace, shape->labels->text))
               : likeness;
}

uint64_t equivalent_jobs_likeness(const struct session *session, const struct job_info *job)
{
    if (!session->trusts_likeness || job->pending.len == 0 ||
        (size_t)count_all(&job->counts) != job->pending.len)
        return 0;
    uint32_t first = job->pending.at[0];
    uint64_t likeness = task_likeness(session, first);
    EACH (id, job->pending)
        if (likeness == 0 || task_likeness(session, *id) != likeness)
            return 0;
    likeness = hash_mix(likeness, key_pair(job->queue->id, (uint32_t)job->priority));
    likeness = hash_mix(likeness, key_pair((uint32_t)job->minimum, (uint32_t)job->pending.len));
    for (uint32_t role = 0; role < job->role_count; role++)
        likeness = hash_mix(likeness, (uint32_t)job->roles[role].minimum);
    return likeness;
}

/* An earlier action may have moved some of its tasks, and sla lets an overdue job keep what its twins give
 * back. */
static uint64_t key_of(const struct session *session, const struct job_info *job)
{
    return job->likeness && (size_t)job->counts.in[TASK_PENDING] == job->pending.len
               ? hash_mix(job->likeness, ask_pipelined(session, job))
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
