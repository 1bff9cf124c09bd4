/* pod_group.c - place the members of a PodGroup in turn, within one topology domain if the group asks for
 * that
 *
 * Take a group of four with a minimum of three.  If the first member fits nowhere, the others are still
 * tried. If the second fits nowhere too, three are out of reach, and the cycle stops. */
#include "policy/kube/framework/pod_group.h"

#include "model/devices/state.h"
#include "policy/common/gang_fit_error.h"
#include "policy/kube/framework/framework_internal.h"

enum { MOST_SCORE = 100 };

struct placing {
    struct framework *framework;
    struct cluster *cluster;
    const struct group_question *question;
    bool in_trial, takes_shortcuts;
};

void group_decision_release(struct group_decision *decision)
{
    vec_release(decision->placements);
    text_release(&decision->message);
}

static const struct requests *requests_of(const struct cluster *cluster, uint32_t pod)
{
    return cluster_pod(cluster, pod)->shape->spec->requests;
}

/* Only resources that the profile's filter checks can rule the group out. */
bool pod_group_may_fit(const struct framework *framework, const struct group_question *question,
                       const double *room)
{
    const struct cluster *cluster = framework->cluster;
    const struct configured_plugin *fit = profile_plugin(&framework->config->profiles[question->each.profile],
                                                         &resources_fit_plugin, AT_FILTER);
    int32_t missing = MAX(1, question->minimum - question->placed);
    EACH (need, requests_of(cluster, question->members->at[0])->needs) {
        if (!fit || !resources_fit_always_checks(fit->args, cluster, need->resource))
            continue;
        int64_t least = need->value;
        EACH (member, *question->members)
            least = MIN(least, amount_of(requests_of(cluster, *member)->needs, need->resource));
        if ((double)least * missing > room[need->resource])
            return false;
    }
    return true;
}

/* Outside a trial the cluster really changes, so that the caches follow it.  A trial gives a pod no
 * devices, but a member must take its own, or every member would count on the same ones. */
static void assume(const struct placing *placing, const struct member_placement *placement)
{
    if (placing->in_trial) {
        cluster_try_adding(placing->cluster, placement->pod, placement->node);
        if (placing->cluster->devices)
            devices_allocate(placing->cluster, placement->pod);
        return;
    }
    cluster_assign_gpu(placing->cluster, placement->pod, placement->gpu);
    cluster_apply(
        placing->cluster,
        &(struct change){ .type = CHANGE_POD_BOUND, .id = placement->pod, .node = placement->node });
}

static void forget(const struct placing *placing, uint32_t pod, uint32_t nominated)
{
    if (placing->in_trial) {
        if (placing->cluster->devices)
            devices_deallocate(placing->cluster, pod);
        cluster_undo_to(placing->cluster, placing->cluster->trial.len - 1);
        return;
    }
    cluster_apply(placing->cluster, &(struct change){ .type = CHANGE_POD_UNBOUND, .id = pod });
    cluster_apply(placing->cluster,
                  &(struct change){ .type = CHANGE_POD_NOMINATED, .id = pod, .node = nominated });
}

/* The members that found nodes must still be on them. */
static void explain_refusal(const struct placing *placing, const struct refusal *refusal,
                            struct group_decision *out)
{
    struct gang_fit_error fit_error = { placing->framework->cycle.shape,
                                        framework_cause(placing->framework, refusal),
                                        placing->question->placed + (int32_t)out->placements.len,
                                        placing->question->minimum };
    text_reset(&out->message);
    out->reason = gang_fit_error_reason(placing->cluster, &fit_error, &out->message);
    out->reason.seen = NEVER; /* the results do not keep the nodes that members were tried on */
}

/* `nodes` is NULL for the whole cluster. */
static void place_members(const struct placing *placing, const index_vec *nodes, struct group_decision *out)
{
    const struct group_question *group = placing->question;
    struct question question = group->each;
    int64_t missing = MAX(1, group->minimum - group->placed);
    int64_t dispensable = (int64_t)group->members->len - missing;
    index_vec nominations = { 0 };
    question.within = nodes;
    out->placements.len = out->tried = 0;
    out->rejectors = 0;
    while (out->tried < group->members->len && dispensable >= 0) {
        struct decision decision;
        question.pod = group->members->at[out->tried++];
        decide(placing->framework, &question, false, &decision);
        if (decision.node != NONE) {
            vec_push(nominations, cluster_pod(placing->cluster, question.pod)->nominated);
            vec_push(out->placements,
                     (struct member_placement){ question.pod, decision.node, decision.runner_up,
                                                question.scan_start, decision.gpu });
            assume(placing, &vec_last(out->placements));
        } else if (--dispensable < 0 && decision.refusal && !placing->in_trial) {
            explain_refusal(placing, decision.refusal, out);
        }
        out->rejectors |= decision.refusal ? decision.refusal->rejectors : 0;
        question.scan_start = decision.next_start;
    }
    for (size_t i = nominations.len; i-- > 0;)
        forget(placing, out->placements.at[i].pod, nominations.at[i]);
    out->fits = (int64_t)out->placements.len >= missing;
    out->next_start = question.scan_start;
    vec_release(nominations);
}

struct domain_node {
    sym domain;
    uint32_t position, node;
};

typedef VEC(struct domain_node) domain_nodes;

static int by_domain(const void *left, const void *right)
{
    const struct domain_node *a = left;
    const struct domain_node *b = right;
    return a->domain != b->domain ? COMPARE(a->domain, b->domain) : COMPARE(a->position, b->position);
}

static sym domain_of(const struct placing *placing, uint32_t node)
{
    const struct object *object = placing->cluster->nodes[node];
    return object ? labels_get(object->labels, placing->question->topology_key) : NONE;
}

/* The nodes that have the label, by its value.  Members that are placed have settled the domain. */
static domain_nodes list_domains(const struct placing *placing)
{
    uint32_t occupied = placing->question->occupied_node;
    domain_nodes listed = { 0 };
    EACH (node, placing->framework->node_snapshot.order) {
        sym domain = domain_of(placing, *node);
        if (domain != NONE && (occupied == NONE || domain == domain_of(placing, occupied)))
            vec_push(listed, (struct domain_node){ domain, (uint32_t)listed.len, *node });
    }
    vec_sort(listed, by_domain);
    return listed;
}

static bool domain_may_fit(const struct placing *placing, const index_vec *nodes, double *room)
{
    for (uint32_t resource = 0; resource < placing->cluster->catalog->resources.len; resource++) {
        room[resource] = 0;
        EACH (node, *nodes)
            room[resource] += (double)MAX(0, cluster_spare(placing->cluster, resource, *node));
    }
    return pod_group_may_fit(placing->framework, placing->question, room);
}

/* NodeResourcesFit scores a domain as one node under MostAllocated, whatever its own strategy. */
static int64_t fullness(const struct placing *placing, const index_vec *nodes,
                        const struct group_decision *tried)
{
    const struct cluster *cluster = placing->cluster;
    const struct configured_plugin *fit =
        profile_plugin(&placing->framework->config->profiles[placing->question->each.profile],
                       &resources_fit_plugin, AT_SCORE);
    int64_t sum = 0;
    int64_t weights = 0;
    for (uint32_t resource = 0; fit && resource < cluster->catalog->resources.len; resource++) {
        int64_t weight = resources_fit_weight(fit->args, resource);
        double requested = 0;
        double allocatable = 0;
        EACH (placement, tried->placements)
            requested += (double)amount_of(requests_of(cluster, placement->pod)->needs, resource);
        if (!weight || (resource >= FIRST_SCALAR && requested == 0))
            continue;
        EACH (node, *nodes) {
            requested += (double)cluster->used[resource][*node];
            allocatable += (double)cluster->allocatable[resource][*node];
        }
        if (allocatable > 0) {
            sum += weight * (int64_t)(MOST_SCORE * MIN(requested, allocatable) / allocatable);
            weights += weight;
        }
    }
    return weights ? sum / weights : 0;
}

struct domain_result {
    size_t first, end; /* a range of the listed nodes */
    int64_t members, fullness;
    uint64_t tie;
};

static void nodes_of(const domain_nodes *listed, const struct domain_result *result, index_vec *nodes)
{
    nodes->len = 0;
    for (size_t i = result->first; i < result->end; i++)
        vec_push(*nodes, listed->at[i].node);
}

/* PodGroupPodsCount adds the members in a domain, as a percentage of the most in any domain. */
static const struct domain_result *best_of(const struct domain_result *results, size_t count)
{
    const struct domain_result *best = NULL;
    int64_t most = 1;
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, results[i].members);
    for (size_t i = 0; i < count; i++) {
        int64_t total = results[i].fullness + MOST_SCORE * results[i].members / most;
        if (!best || total > highest || (total == highest && results[i].tie > best->tie)) {
            best = &results[i];
            highest = total;
        }
    }
    return best;
}

/* The topology is the cause only if the group would fit without it. */
static void explain_no_domain(const struct placing *placing, bool has_domains, struct group_decision *out)
{
    const char *key = catalog_text(placing->cluster->catalog, placing->question->topology_key);
    place_members(placing, NULL, out);
    if (!out->fits)
        return;
    out->reason = ruled_out_by(&topology_placement_plugin);
    text_reset(&out->message);
    if (has_domains)
        text_format(&out->message, "its members fit in the cluster, but not within one value of %s", key);
    else
        text_format(&out->message, "its members must share a value of the label %s, which no node has", key);
}

static void place_in_best_domain(const struct placing *placing, struct group_decision *out)
{
    const struct group_question *question = placing->question;
    const struct catalog *catalog = placing->cluster->catalog;
    uint64_t identity = cluster_pod(placing->cluster, question->members->at[0])->identity;
    domain_nodes listed = list_domains(placing);
    VEC(struct domain_result) results = { 0 };
    index_vec nodes = { 0 };
    double *room = NEW(double, catalog->resources.len);
    for (struct domain_result result = { 0 }; result.first < listed.len; result.first = result.end) {
        sym domain = listed.at[result.first].domain;
        while (result.end < listed.len && listed.at[result.end].domain == domain)
            result.end++;
        nodes_of(&listed, &result, &nodes);
        if (placing->takes_shortcuts && !domain_may_fit(placing, &nodes, room))
            continue;
        place_members(placing, &nodes, out);
        if (!out->fits)
            continue;
        result.members = question->placed + (int64_t)out->placements.len;
        result.fullness = fullness(placing, &nodes, out);
        result.tie = draw(question->each.seed, DRAW_TOPOLOGY_DOMAIN, identity,
                          hash_text(catalog_text(catalog, domain)));
        vec_push(results, result);
    }
    if (results.len) {
        nodes_of(&listed, best_of(results.at, results.len), &nodes);
        place_members(placing, &nodes, out);
    } else if (!placing->in_trial) {
        explain_no_domain(placing, listed.len, out);
    }
    out->fits = results.len;
    free(room);
    vec_release(nodes);
    vec_release(results);
    vec_release(listed);
}

static void place_group(const struct placing *placing, struct group_decision *decision)
{
    framework_snapshot(placing->framework);
    if (placing->question->topology_key)
        place_in_best_domain(placing, decision);
    else
        place_members(placing, NULL, decision);
}

void decide_pod_group(struct framework *framework, const struct group_question *question,
                      struct group_decision *decision)
{
    place_group(&(struct placing){ framework, framework->cluster, question, false,
                                   framework->mode != DECIDE_REFERENCE },
                decision);
}

void decide_pod_group_in_trial(struct framework *framework, const struct group_question *question,
                               struct group_decision *decision)
{
    enum framework_mode mode = framework->mode;
    framework->mode = DECIDE_REFERENCE;
    framework->cycle.reference = true;
    place_group(&(struct placing){ framework, framework->cluster, question, true, mode != DECIDE_REFERENCE },
                decision);
    framework->mode = mode;
    framework->cycle.reference = mode == DECIDE_REFERENCE;
}
