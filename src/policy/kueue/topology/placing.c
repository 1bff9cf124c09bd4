/* placing.c - find domains for all the pod sets of a job, and for the pods of a node that has failed */
#include "policy/kueue/controller.h"

const struct flavor *topology_flavor_of(const struct kueue *kueue, uint32_t job, size_t set)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    const struct flavor_choice *choice = &kueue->jobs.at[job].sets[set].flavors;
    if (!queue->has_topology || plan_of(kueue, job)->sets.at[set].topology.mode == TOPOLOGY_NONE)
        return NULL;
    for (size_t group = 0; group < queue->groups.len; group++)
        if (choice->at[group] != NO_FLAVOR &&
            queue->groups.at[group].flavors.at[choice->at[group]]->levels.len)
            return queue->groups.at[group].flavors.at[choice->at[group]];
    return NULL;
}

bool job_needs_topology(const struct kueue *kueue, uint32_t job)
{
    for (size_t set = 0; set < plan_of(kueue, job)->sets.len; set++)
        if (topology_flavor_of(kueue, job, set))
            return true;
    return false;
}

static void describe_lack(const struct kueue *kueue, const struct topology_search *search, int32_t room,
                          struct text *why)
{
    const char *flavor = catalog_text(kueue->catalog, search->flavor->name);
    text_format(why, "%s", why->len ? "; " : "");
    if (search->set->topology.mode == TOPOLOGY_REQUIRED)
        text_format(why, "no %s of flavor %s has room for all %d of the job's pods: the most is %d",
                    catalog_text(kueue->catalog, search->set->topology.level), flavor, search->count, room);
    else
        text_format(why, "the nodes of flavor %s have room for only %d of the job's %d pods", flavor, room,
                    search->count);
    text_format(why, "%s", search->as_if_empty ? ", even without Kueue's other jobs" : "");
}

bool place_in_topology(struct kueue *kueue, uint32_t job, bool as_if_empty, placements *out, struct text *why)
{
    const struct job_plan *plan = plan_of(kueue, job);
    bool fits = true;
    out->len = 0;
    for (uint32_t set = 0; set < plan->sets.len && fits; set++) {
        struct topology_search search = { topology_flavor_of(kueue, job, set),
                                          &plan->sets.at[set],
                                          set,
                                          pods_to_run(kueue, job, set),
                                          as_if_empty,
                                          out,
                                          NULL };
        if (!search.flavor || search.count == 0)
            continue;
        int32_t room = topology_assign(&kueue->topology, &search, out);
        fits = room == search.count;
        if (!fits && why)
            describe_lack(kueue, &search, room, why);
    }
    out->len = fits ? out->len : 0;
    return fits;
}

/* A node that has other pods of the set, and so is in its required domain; or NULL. */
static const struct object *fellow_node(const struct kueue *kueue, const struct job *job,
                                        const struct placement *lost)
{
    EACH (other, job->placements)
        if (other != lost && other->set == lost->set && other->count &&
            kueue->topology.cluster->nodes[other->node])
            return kueue->topology.cluster->nodes[other->node];
    return NULL;
}

bool replace_placement(struct kueue *kueue, uint32_t id, uint32_t placement)
{
    struct job *job = &kueue->jobs.at[id];
    struct placement *lost = vec_address(job->placements, placement);
    const struct pod_set *set = &job->plan.sets.at[lost->set];
    struct topology_search search = { lost->flavor, set, lost->set, .count = lost->count - lost->taken };
    if (set->topology.mode == TOPOLOGY_REQUIRED)
        search.beside = lost->taken ? kueue->topology.cluster->nodes[lost->node] : NULL;
    if (set->topology.mode == TOPOLOGY_REQUIRED && !search.beside)
        search.beside = fellow_node(kueue, job, lost);
    placements found = { 0 };
    if (topology_assign(&kueue->topology, &search, &found) < search.count)
        return false;
    topology_usage_apply(&kueue->topology, &job->placements, -1);
    lost->count = lost->taken;
    EACH (replacement, found)
        vec_push(job->placements, *replacement);
    topology_usage_apply(&kueue->topology, &job->placements, 1);
    vec_release(found);
    return true;
}
