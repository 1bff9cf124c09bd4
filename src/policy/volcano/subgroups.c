#include "policy/volcano/subgroups.h"

#include "base/hash.h"
#include "policy/volcano/tiers.h"

/* Fill in the `key` and `number` of the task's subgroup, if the policy selects the task. */
static bool selects(const struct session *session, const struct subgroup_policy *policy, uint32_t id,
                    struct subgroup *subgroup)
{
    const struct volcano_task *task = &session->tasks.at[id];
    const struct labels *labels = task_shape(session, id)->labels;
    if (policy->role) {
        subgroup->number = MAX(task->index, 0) / policy->size;
        subgroup->key = (uint64_t)subgroup->number;
        return job_of(session, id)->roles[task->role].name == policy->role;
    }
    EACH (key, policy->keys) {
        sym value = labels_get(labels, *key);
        if (value == NONE || value == 0)
            return false;
        subgroup->key = hash_mix(subgroup->key, value);
        if (key == policy->keys.at &&
            !parse_integer(catalog_text(session->view->catalog, value), &subgroup->number))
            subgroup->number = 0;
    }
    return policy->keys.len && selector_matches(&policy->selector, labels);
}

static struct subgroup subgroup_for(const struct session *session, uint32_t id)
{
    const struct job_info *job = job_of(session, id);
    const struct volcano_terms *terms = &job->gang->volcano;
    EACH (policy, terms->subgroups) {
        struct subgroup subgroup = {
            .policy = policy, .job = job, .minimum = policy->size, .network = policy->network
        };
        if (selects(session, policy, id, &subgroup))
            return subgroup;
    }
    return (struct subgroup){ .job = job,
                              .minimum = terms->subgroups.len ? 1 : job->minimum,
                              .network = terms->network };
}

void subgroups_add_task(struct session *session, uint32_t id)
{
    struct volcano_task *task = &session->tasks.at[id];
    struct job_info *job = job_of(session, id);
    task->subgroup = NONE;
    if (job->gang->volcano.network.mode == NETWORK_NONE && job->gang->volcano.subgroups.len == 0)
        return;
    struct subgroup wanted = subgroup_for(session, id);
    for (size_t i = job->subgroups.len; i-- > 0 && task->subgroup == NONE;)
        if (job->subgroups.at[i].policy == wanted.policy && job->subgroups.at[i].key == wanted.key)
            task->subgroup = (uint32_t)i;
    if (task->subgroup == NONE) {
        task->subgroup = (uint32_t)job->subgroups.len;
        vec_push(job->subgroups, wanted);
    }
    struct subgroup *subgroup = vec_address(job->subgroups, task->subgroup);
    subgroup->priority = MAX(subgroup->priority, task->priority);
    vec_push(subgroup->tasks, id);
}

void subgroups_refresh(struct session *session, struct job_info *job)
{
    EACH (subgroup, job->subgroups) {
        size_t kept = 0;
        EACH (id, subgroup->tasks)
            if (session->tasks.at[*id].state != TASK_ABSENT)
                subgroup->tasks.at[kept++] = *id;
        subgroup->tasks.len = kept;
        sort_tasks(session, &subgroup->tasks);
    }
}

bool job_has_topology(const struct job_info *job)
{
    EACH (subgroup, job->subgroups)
        if (subgroup->network.mode != NETWORK_NONE)
            return true;
    return job->gang->volcano.network.mode != NETWORK_NONE;
}

bool task_awaits_room(const struct session *session, uint32_t task)
{
    return session->tasks.at[task].state == TASK_PENDING && !task_shape(session, task)->spec->gated &&
           !task_is_best_effort(session, task);
}

bool subgroup_awaits_room(const struct session *session, const struct subgroup *subgroup)
{
    EACH (id, subgroup->tasks)
        if (task_awaits_room(session, *id))
            return true;
    return false;
}

uint32_t subgroup_hyper_node(const struct session *session, const struct subgroup *subgroup)
{
    const struct network *network = &session->network;
    uint32_t common = NONE;
    EACH (id, subgroup->tasks) {
        uint32_t node = cluster_pod(session->view, *id)->node;
        if (node != NONE && session->tasks.at[*id].state != TASK_RELEASING)
            common = common_hyper_node(network->tree, common, hyper_node_of(network, node));
    }
    return common;
}

static int32_t enforced_tier(const struct session *session, const struct network_request *request)
{
    return session->volcano->conf.keeps_to_tiers ? highest_tier(session->network.tree, request) : ANY_TIER;
}

void list_hyper_nodes_for_job(struct session *session, const struct job_info *job, bool by_eviction,
                              index_vec *found)
{
    const struct hyper_node_tree *tree = session->network.tree;
    struct hyper_node_search search = { tree->top, enforced_tier(session, &job->gang->volcano.network), NONE,
                                        job->min_resources, by_eviction };
    EACH (subgroup, job->subgroups)
        search.occupied = common_hyper_node(tree, search.occupied, subgroup_hyper_node(session, subgroup));
    network_search(&session->network, &search, found);
}

/* As in Volcano, a subgroup needs room for all its pending tasks, even if its minimum is smaller. */
void list_hyper_nodes_for_subgroup(struct session *session, const struct subgroup *subgroup, uint32_t within,
                                   bool by_eviction, index_vec *found)
{
    struct hyper_node_search search = { within, enforced_tier(session, &subgroup->network),
                                        subgroup_hyper_node(session, subgroup), session->wanted,
                                        by_eviction };
    memset(session->wanted, 0, session->resources * sizeof *session->wanted);
    EACH (id, subgroup->tasks)
        add_needs(session->wanted, task_needs(session, *id), session->tasks.at[*id].state == TASK_PENDING);
    network_search(&session->network, &search, found);
}

static int by_subgroup(const void *left, const void *right, void *session)
{
    return order_subgroups(session, ((const struct subgroup_turn *)left)->subgroup,
                           ((const struct subgroup_turn *)right)->subgroup);
}

subgroup_turns subgroups_list_waiting(const struct session *session, const struct job_info *job)
{
    subgroup_turns turns = { 0 };
    EACH (subgroup, job->subgroups)
        if (subgroup_awaits_room(session, subgroup))
            vec_push(turns, (struct subgroup_turn){ subgroup, false });
    vec_sort_with(turns, by_subgroup, session);
    EACH (policy, job->gang->volcano.subgroups) {
        int32_t missing = policy->minimum;
        EACH (subgroup, job->subgroups)
            missing -= subgroup->policy == policy && ask_subgroup_ready(session, subgroup);
        EACH (turn, turns)
            if (turn->subgroup->policy == policy && !ask_subgroup_ready(session, turn->subgroup))
                turn->is_required = missing-- > 0;
    }
    return turns;
}

const struct subgroup *subgroups_first(const struct session *session, subgroup_turns *turns)
{
    if (turns->len == 0)
        return NULL;
    struct subgroup_turn *last = &vec_last(*turns);
    EACH (turn, *turns) {
        int order = COMPARE(last->is_required, turn->is_required);
        if ((order ? order : order_subgroups(session, turn->subgroup, last->subgroup)) < 0) {
            struct subgroup_turn earlier = *turn;
            *turn = *last;
            *last = earlier;
        }
    }
    return last->subgroup;
}
