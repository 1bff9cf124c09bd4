/* pod_group_preemption.c - choose victims for a whole PodGroup, as kube-scheduler v1.37 does
 *
 * Every pod of a lower priority is removed, and the group is placed in what is then free.  If it does not
 * fit, nobody is evicted.  Otherwise each victim is put back, most important first, unless a member then no
 * longer fits on the node that it chose. */
#include "policy/kube/framework/framework_internal.h"
#include "policy/kube/framework/pod_group.h"

struct lower_pod {
    uint32_t id, node;
    uint32_t whole_gang; /* the pod's gang if that is preempted as a whole, else NONE */
};

/* One pod, or all the pods of a gang that is preempted as a whole. */
struct victim {
    const struct lower_pod *pods;
    size_t count;
    int32_t priority;
    usec started;
    uint64_t tie;
    bool is_in_group, breaks_pdb, is_evicted;
};

struct search {
    struct framework *framework;
    struct cluster *cluster;
    const struct run *run;
    const struct group_question *question;
    VEC(struct lower_pod) lower;
    VEC(struct victim) victims;
    bool reads_other_nodes; /* a member's filters may depend on the pods of other nodes */
};

static int by_gang(const void *left, const void *right)
{
    const struct lower_pod *a = left;
    const struct lower_pod *b = right;
    return a->whole_gang != b->whole_gang ? COMPARE(a->whole_gang, b->whole_gang) : COMPARE(a->id, b->id);
}

static int by_importance(const void *left, const void *right)
{
    const struct victim *a = left;
    const struct victim *b = right;
    int order = COMPARE(b->priority, a->priority);
    order = order ? order : COMPARE(b->is_in_group, a->is_in_group);
    order = order ? order : COMPARE(b->count, a->count);
    order = order ? order : COMPARE(a->started, b->started);
    order = order ? order : COMPARE(a->tie, b->tie);
    return order ? order : COMPARE(a->pods->id, b->pods->id);
}

/* Return whether evicting all of them might free enough. */
static bool list_lower_pods(struct search *search, int32_t priority)
{
    const struct cluster *cluster = search->cluster;
    const struct demand *demand = &search->run->trace->demand;
    uint32_t own_gang = search->run->pods.at[search->question->members->at[0]].member.gang;
    double *room = NEW(double, cluster->catalog->resources.len);
    EACH (node, search->framework->node_snapshot.order) {
        for (uint32_t resource = 0; resource < cluster->catalog->resources.len; resource++)
            room[resource] += (double)MAX(0, cluster_spare(cluster, resource, *node));
        EACH (id, cluster->pods_on_node[*node]) {
            uint32_t gang = search->run->pods.at[*id].member.gang;
            if (cluster_pod(cluster, *id)->priority >= priority || gang == own_gang)
                continue;
            bool is_whole = gang < demand->gangs.len && demand->gangs.at[gang].is_preempted_whole;
            vec_push(search->lower, (struct lower_pod){ *id, *node, is_whole ? gang : NONE });
            EACH (need, cluster_pod(cluster, *id)->shape->spec->requests->needs)
                room[need->resource] += (double)need->value;
        }
    }
    bool may_fit = search->framework->mode == DECIDE_REFERENCE ||
                   pod_group_may_fit(search->framework, search->question, room);
    free(room);
    return may_fit && search->lower.len;
}

static void list_victims(struct search *search, usec now)
{
    const struct question *each = &search->question->each;
    struct map disruptions = { 0 };
    vec_sort(search->lower, by_gang);
    EACH (lower, search->lower) {
        const struct pod *pod = cluster_pod(search->cluster, lower->id);
        if (lower == search->lower.at || lower->whole_gang == NONE ||
            lower->whole_gang != lower[-1].whole_gang)
            vec_push(search->victims,
                     (struct victim){ .pods = lower,
                                      .priority = pod->priority,
                                      .started = now,
                                      .tie = draw(each->seed, DRAW_VICTIM_TIE, pod->identity, each->attempt),
                                      .is_in_group = run_is_pod_group(
                                          search->run, search->run->pods.at[lower->id].member.gang) });
        vec_last(search->victims).count++;
        vec_last(search->victims).started = MIN(vec_last(search->victims).started, pod->started);
    }
    vec_sort(search->victims, by_importance);
    EACH (victim, search->victims)
        for (size_t i = 0; i < victim->count; i++)
            victim->breaks_pdb |= charge_budgets(search->cluster, &disruptions,
                                                 cluster_pod(search->cluster, victim->pods[i].id)->shape);
    map_release(&disruptions);
}

static void begin_member(const struct search *search, uint32_t pod)
{
    cycle_begin(search->framework, pod, search->question->each.profile);
    cycle_pre_filter(search->framework);
}

static bool is_on(const struct victim *victim, uint32_t node)
{
    for (size_t i = 0; i < victim->count; i++)
        if (victim->pods[i].node == node)
            return true;
    return false;
}

/* Leave the victim on its nodes if every member still fits. */
static void reprieve(const struct search *search, const struct group_decision *decision,
                     struct victim *victim)
{
    struct cluster *cluster = search->cluster;
    size_t without_victim = cluster->trial.len;
    for (size_t i = 0; i < victim->count; i++)
        cluster_try_adding(cluster, victim->pods[i].id, victim->pods[i].node);
    size_t with_victim = cluster->trial.len;
    EACH (placement, decision->placements) {
        if (victim->is_evicted || !(search->reads_other_nodes || is_on(victim, placement->node)))
            continue;
        begin_member(search, placement->pod);
        victim->is_evicted = cycle_filter(search->framework, placement->node) != 0;
        cluster_try_adding(cluster, placement->pod, placement->node);
    }
    cluster_undo_to(cluster, victim->is_evicted ? without_victim : with_victim);
}

static void choose_victims(struct search *search, const struct group_decision *decision, index_vec *victims)
{
    EACH (placement, decision->placements) {
        begin_member(search, placement->pod);
        search->reads_other_nodes |= search->framework->has_cluster_wide_filter;
    }
    EACH (victim, search->victims)
        if (victim->breaks_pdb)
            reprieve(search, decision, victim);
    EACH (victim, search->victims)
        if (!victim->breaks_pdb)
            reprieve(search, decision, victim);
    EACH (victim, search->victims)
        for (size_t i = 0; victim->is_evicted && i < victim->count; i++)
            vec_push(*victims, victim->pods[i].id);
}

static bool awaits_victims(const struct cluster *cluster, const index_vec *members, int32_t priority)
{
    EACH (member, *members) {
        uint32_t node = cluster_pod(cluster, *member)->nominated;
        if (node != NONE && has_terminating_victims(cluster, node, priority))
            return true;
    }
    return false;
}

enum preemption_result preempt_for_pod_group(struct framework *framework,
                                             const struct group_question *question, usec now,
                                             struct group_decision *decision, index_vec *victims)
{
    struct cluster *cluster = framework->cluster;
    struct search search = { framework, cluster, framework->cycle.run, question, .reads_other_nodes = false };
    /* A gang of another batch system may have several priorities.  No member may evict its equals. */
    int32_t priority = cluster_pod(cluster, vec_last(*question->members))->priority;
    victims->len = 0;
    cycle_begin(framework, question->members->at[0], question->each.profile);
    if (!profile_plugin(framework->profile, &preemption_plugin, AT_POST_FILTER))
        return PREEMPTION_OFF;
    if (!cycle_may_preempt(framework))
        return PREEMPTION_FORBIDDEN;
    if (awaits_victims(cluster, question->members, priority))
        return PREEMPTION_UNDER_WAY;
    framework_snapshot(framework);
    if (cluster_has_lower(cluster, priority) && list_lower_pods(&search, priority)) {
        EACH (lower, search.lower)
            cluster_try_removing(cluster, lower->id);
        decide_pod_group_in_trial(framework, question, decision);
        if (decision->fits) {
            list_victims(&search, now);
            choose_victims(&search, decision, victims);
        }
        cluster_undo_to(cluster, 0);
    }
    vec_release(search.lower);
    vec_release(search.victims);
    return victims->len ? PREEMPTION_FOUND : PREEMPTION_NOT_HELPFUL;
}
