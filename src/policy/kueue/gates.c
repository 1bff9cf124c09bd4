/* gates.c - hold single pods behind a scheduling gate, and let them through
 *
 * A Deployment's pod waits for the admission of its own job.  A pod with a topology waits to be given a place
 * in one of its job's domains.  An elastic Job's pod waits while the Job has all the pods that it was
 * admitted with. */
#include "engine/actions.h"
#include "policy/kueue/controller.h"

#define UNGATING_DELAY SECOND /* Kueue batches the events of gated pods with a topology for this long */

static struct managed_pod *manage(struct kueue *kueue, uint32_t pod, uint32_t job)
{
    struct managed_pod *managed = map_pointer(&kueue->managed_pods, pod);
    managed = managed ? managed : ARENA_NEW(&kueue->arena, struct managed_pod, 1);
    *managed = (struct managed_pod){ .job = job, .placement = NONE };
    map_set_pointer(&kueue->managed_pods, pod, managed);
    return managed;
}

static void count_past_gate(struct kueue *kueue, struct managed_pod *managed, uint32_t placement)
{
    struct job *job = &kueue->jobs.at[managed->job];
    managed->is_past_gate = true;
    managed->admission = job->admissions;
    managed->placement = placement;
    job->past_gate++;
    if (placement != NONE)
        job->placements.at[placement].taken++;
}

static uint32_t set_of(const struct kueue *kueue, uint32_t job, uint32_t pod)
{
    return kueue->jobs.at[job].kind == JOB_OF_POD
               ? 0
               : plan_of(kueue, job)->set_of[kueue->run->pods.at[pod].member.part];
}

static uint32_t add_job_of_pod(struct kueue *kueue, uint32_t pod)
{
    struct membership member = kueue->run->pods.at[pod].member;
    struct job_plan plan = *plan_of(kueue, member.gang);
    plan.sets.at += plan.set_of[member.part];
    plan.sets.len = 1;
    uint32_t id = job_add(kueue, JOB_OF_POD, member.gang, plan);
    kueue->jobs.at[id].pod = pod;
    kueue->jobs.at[id].priority = gang_of(kueue, id)->priority;
    kueue->jobs.at[id].queued = engine_now(kueue->engine);
    manage(kueue, pod, id);
    return id;
}

uint32_t job_of_pod(const struct kueue *kueue, uint32_t pod)
{
    const struct managed_pod *managed = map_pointer(&kueue->managed_pods, pod);
    return managed ? managed->job : kueue->run->pods.at[pod].member.gang;
}

uint32_t job_of_found_pod(struct kueue *kueue, uint32_t pod)
{
    uint32_t gang = kueue->run->pods.at[pod].member.gang;
    return plan_of(kueue, gang)->admits_each_pod ? add_job_of_pod(kueue, pod) : gang;
}

void ungate_soon(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    if (job->awaits_ungating || job->gated.len == 0)
        return;
    job->awaits_ungating = true;
    kueue->jobs_at_gate++;
    job_delay(kueue, id, DELAYED_UNGATING, 0,
              MAX(0, job->due - engine_now(kueue->engine)) + (job->placements.len ? UNGATING_DELAY : 0));
}

bool gate_pod(struct kueue *kueue, uint32_t pod)
{
    uint32_t id = kueue->run->pods.at[pod].member.gang;
    if (plan_of(kueue, id)->queue == NONE)
        return false;
    if (plan_of(kueue, id)->admits_each_pod) {
        id = add_job_of_pod(kueue, pod);
        vec_push(kueue->jobs.at[id].gated, pod);
        job_submit(kueue, id);
        return true;
    }
    struct job *job = &kueue->jobs.at[id];
    bool is_elastic = job_is_elastic(kueue, id);
    if (!job_has_quota(job) || (!is_elastic && !topology_flavor_of(kueue, id, set_of(kueue, id, pod))))
        return false;
    struct managed_pod *managed = manage(kueue, pod, id);
    if (is_elastic && job->past_gate < job->sets[0].count) {
        count_past_gate(kueue, managed, NONE);
        return false;
    }
    vec_push(job->gated, pod);
    if (is_elastic)
        vec_push(kueue->touched, id);
    else
        ungate_soon(kueue, id);
    return true;
}

void gates_forget_pod(struct kueue *kueue, uint32_t pod)
{
    uint32_t id = job_of_pod(kueue, pod);
    struct job *job = &kueue->jobs.at[id];
    map_set_pointer(&kueue->managed_pods, pod, NULL);
    if (!index_vec_remove(&job->gated, pod))
        return;
    if (job->kind == JOB_OF_POD)
        job_end(kueue, id);
    else
        vec_push(kueue->touched, id);
}

/* The placement that a running pod takes.  If no Workload has shown it, it is added. */
static uint32_t placement_of_found(struct kueue *kueue, uint32_t id, struct placement found)
{
    struct job *job = &kueue->jobs.at[id];
    EACH (known, job->placements)
        if (known->set == found.set && known->taken < known->count &&
            topology_same_domain(&kueue->topology, found.flavor, known->node, found.node))
            return (uint32_t)(known - job->placements.at);
    vec_push(job->placements, found);
    topology_usage_apply(&kueue->topology, &(placements){ &found, 1, 1 }, 1);
    return (uint32_t)job->placements.len - 1;
}

/* The pod was running when the trace began. */
static void adopt(struct kueue *kueue, uint32_t id, uint32_t pod, uint32_t node)
{
    uint32_t set = set_of(kueue, id, pod);
    struct placement found = {
        topology_flavor_of(kueue, id, set), plan_of(kueue, id)->sets.at[set].spec->requests, set, node, 1, 0
    };
    if (found.flavor || job_is_elastic(kueue, id))
        count_past_gate(kueue, manage(kueue, pod, id),
                        found.flavor ? placement_of_found(kueue, id, found) : NONE);
}

static void forget(struct kueue *kueue, const struct managed_pod *managed)
{
    struct job *job = &kueue->jobs.at[managed->job];
    if (managed->requests)
        topology_usage_count_resident(&kueue->topology, managed->node, managed->requests, -1);
    if (job->kind == JOB_OF_POD) {
        job_end(kueue, managed->job);
    } else if (managed->is_past_gate && managed->admission == job->admissions && job_has_quota(job)) {
        job->past_gate--;
        if (managed->placement != NONE)
            job->placements.at[managed->placement].taken--;
        ungate_soon(kueue, managed->job);
    }
}

void gates_observe_pod(struct kueue *kueue, const struct change *change)
{
    uint32_t id = job_of_pod(kueue, change->id);
    if (change->type == CHANGE_POD_FOUND && job_has_quota(&kueue->jobs.at[id]))
        adopt(kueue, id, change->id, change->node);
    struct managed_pod *managed = map_pointer(&kueue->managed_pods, change->id);
    if (!managed)
        return;
    if ((change->type == CHANGE_POD_FOUND || change->type == CHANGE_POD_BOUND) &&
        managed->placement != NONE) {
        managed->node = change->node;
        managed->requests = kueue->run->pods.at[change->id].shape->spec->requests;
        topology_usage_count_resident(&kueue->topology, managed->node, managed->requests, 1);
    } else if (change->type == CHANGE_POD_GONE) {
        forget(kueue, managed);
        map_set_pointer(&kueue->managed_pods, change->id, NULL);
    }
}

/* A placement of the set that has a free place, or NONE.  If a node has failed and no other has room, the job
 * is evicted. */
static uint32_t free_placement(struct kueue *kueue, uint32_t id, uint32_t set)
{
    const struct job *job = &kueue->jobs.at[id];
    const struct cluster *cluster = kueue->topology.cluster;
    for (uint32_t index = 0; index < job->placements.len; index++) {
        const struct placement *placement = &job->placements.at[index];
        if (placement->set != set || placement->taken == placement->count)
            continue;
        if (topology_node_suits(cluster->catalog, placement->flavor, &job->plan.sets.at[set],
                                cluster->nodes[placement->node]))
            return index;
        if (!replace_placement(kueue, id, index)) {
            job_evict(kueue, id, REMOVAL_NODE_LOST);
            break;
        }
    }
    return NONE;
}

/* Whether the job was admitted before the trace began, with domains that none of its running pods shows. */
static bool has_unknown_domains(const struct job *job, uint32_t set)
{
    int32_t known = 0;
    EACH (placement, job->placements)
        known += placement->set == set ? placement->count : 0;
    return job->was_found && known < job->sets[set].count;
}

static bool ungate(struct kueue *kueue, uint32_t id, uint32_t pod)
{
    const struct job *job = &kueue->jobs.at[id];
    uint32_t set = set_of(kueue, id, pod);
    bool has_topology = topology_flavor_of(kueue, id, set);
    uint32_t placement = has_topology ? free_placement(kueue, id, set) : NONE;
    if (job->phase != JOB_ADMITTED || (has_topology ? placement == NONE && !has_unknown_domains(job, set)
                                                    : job->past_gate >= job->sets[0].count))
        return false;
    const struct shape *shape = kueue->run->pods.at[pod].shape;
    const struct shape *variant =
        job->kind == JOB_OF_POD ? variant_of(kueue, job->plan.queue, shape, &job->sets[0].flavors) : NULL;
    shape = variant ? variant : shape;
    if (placement != NONE)
        shape = variant_in_domain(kueue, job->plan.queue, shape, &job->placements.at[placement]);
    count_past_gate(kueue, manage(kueue, pod, id), placement);
    bool awaited_quota =
        job->kind == JOB_OF_POD ? job->admitted > job->queued + UNGATING_DELAY : !has_topology;
    enum cause otherwise = job->kind == JOB_OF_POD ? CAUSE_ADMISSION : CAUSE_GATED;
    engine_ungate(kueue->engine, pod, shape, awaited_quota ? quota_reason(kueue, id) : because(otherwise));
    return true;
}

void ungate_pods(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    job->awaits_ungating = false;
    kueue->jobs_at_gate--;
    size_t kept = 0;
    EACH (pod, job->gated)
        if (job->phase != JOB_ADMITTED || !job->has_started || !ungate(kueue, id, *pod))
            job->gated.at[kept++] = *pod;
    job->gated.len = kept;
}
