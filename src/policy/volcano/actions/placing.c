/* placing.c - choose nodes for the actions, using the framework of the kube-scheduler model */
#include "base/hash.h"
#include "policy/volcano/actions/actions.h"

static struct question question_for(const struct session *session, uint32_t task,
                                    enum volcano_profile profile)
{
    return (struct question){ .pod = task,
                              .profile = profile,
                              .scan_start = session->scan_start,
                              .sample_percent =
                                  setting_or(&session->run->settings, SET_PERCENTAGE_OF_NODES, -1),
                              .seed = session->run->seed };
}

/* Add the scores that depend on HyperNodes, which the framework does not know, and choose again. */
static void choose_by_network(struct session *session, uint32_t task, uint32_t near,
                              struct decision *decision)
{
    bool scored = false;
    if (session->network.tree->top == 0 || decision->feasible_count < 2)
        return;
    session->scores.len = 0;
    for (size_t i = 0; i < decision->feasible_count; i++)
        vec_push(session->scores, (double)decision->totals[i] / session->profiles->score_unit);
    EACH (call, session->asked[ASK_SCORES]) {
        if (!(*call)->plugin->score_nodes_by_network)
            continue;
        (*call)->plugin->score_nodes_by_network(*call, task, near, decision, session->scores.at);
        scored = true;
    }
    if (!scored)
        return;
    uint32_t node =
        decision->feasible[best_scored(session, decision->feasible, session->scores.at,
                                       decision->feasible_count, cluster_pod(session->view, task)->identity)];
    decision->runner_up = node == decision->node ? decision->runner_up : decision->node;
    decision->node = node;
}

size_t best_scored(const struct session *session, const uint32_t *ids, const double *scores, size_t count,
                   uint64_t identity)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (scores[i] > scores[best] ||
            (scores[i] == scores[best] &&
             draw(session->run->seed, DRAW_TOPOLOGY_DOMAIN, identity, ids[i]) >
                 draw(session->run->seed, DRAW_TOPOLOGY_DOMAIN, identity, ids[best])))
            best = i;
    return best;
}

/* Leave in `question` the profile that gave the decision. */
static void decide_now_or_later(struct session *session, struct question *question, bool later,
                                struct decision *decision)
{
    question->profile = PROFILE_IDLE;
    decide(session->framework, question, false, decision);
    if (decision->node == NONE && later && session->evicted + session->room.stopping.entries > 0) {
        question->profile = PROFILE_FUTURE;
        decide(session->framework, question, false, decision);
    }
}

bool place_task(struct session *session, uint32_t task, struct placing placing, struct reason *reason)
{
    const struct network *network = &session->network;
    struct question question = question_for(session, task, PROFILE_IDLE);
    struct decision decision = { .node = NONE };
    uint32_t nominated = session->tasks.at[task].nominated;
    index_vec only_nominated = { &nominated, 1, 1 };
    session->tasks.at[task].examined_in = session->number;
    if (placing.when == PLACE_NOW_OR_LATER && nominated != NONE && session->view->nodes[nominated] &&
        hyper_node_contains(network, placing.within, hyper_node_of(network, nominated))) {
        question.within = &only_nominated;
        decide_now_or_later(session, &question, true, &decision);
    }
    if (decision.node == NONE) {
        question.within = placing.within == network->tree->top ? NULL : &network->at[placing.within].nodes;
        decide_now_or_later(session, &question, placing.when != PLACE_NOW, &decision);
    }
    if (decision.node == NONE) {
        if (reason && decision.refusal)
            *reason = framework_cause(session->framework, decision.refusal);
        return false;
    }
    choose_by_network(session, task, placing.near, &decision);
    if (question.profile == PROFILE_IDLE && placing.when != PLACE_AFTER_EVICTION)
        statement_allocate(session, task, decision.node,
                           (struct choice){ session->now, decision.runner_up, session->scan_start });
    else
        statement_pipeline(session, task, decision.node);
    if (placing.when == PLACE_AFTER_EVICTION)
        statement_nominate(session, task, decision.node);
    session->scan_start = question.within ? session->scan_start : decision.next_start;
    return true;
}

struct ranking {
    const struct decision *decision;
    size_t sample;
    uint64_t seed;
    const struct catalog *catalog;
    uint64_t *draws; /* by position */
};

/* Compares two positions in the list of feasible nodes.  The random draw that breaks ties depends on the node
 * and not on the task, so that equivalent jobs get the same result. */
static int by_sample_and_score(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    const struct decision *decision = ranking->decision;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = COMPARE(a / ranking->sample, b / ranking->sample);
    order = order ? order : COMPARE(decision->totals[b], decision->totals[a]);
    if (order == 0 && ranking->seed == SEED_BY_NAME)
        return catalog_node_order(ranking->catalog, decision->feasible[a], decision->feasible[b]);
    return order ? order : COMPARE(ranking->draws[a], ranking->draws[b]);
}

/* Volcano looks at one sample of nodes, and would reach the other samples in later sessions. podsim lists all
 * samples at once. */
void list_nodes_for_eviction(struct session *session, uint32_t task, bool best_first)
{
    struct question question = question_for(session, task, PROFILE_EVICTION);
    struct decision decision;
    struct ranking ranking = { &decision,
                               framework_sample_size(session->volcano->conf.nodes->profiles,
                                                     question.sample_percent, session->view->node_count),
                               session->run->seed, session->view->catalog, NULL };
    index_vec *nodes = &session->nodes;
    session->tasks.at[task].examined_in = session->number;
    question.sample_percent = 100;
    question.scan_start = best_first ? question.scan_start : 0;
    decide(session->framework, &question, true, &decision);
    nodes->len = 0;
    for (uint32_t position = 0; position < decision.feasible_count; position++)
        vec_push(*nodes, position);
    if (best_first && nodes->len > 1) {
        ranking.draws = NEW(uint64_t, nodes->len);
        EACH (position, *nodes)
            ranking.draws[*position] =
                draw(ranking.seed, DRAW_PREEMPTION_ORDER, decision.feasible[*position], 0);
        vec_sort_with(*nodes, by_sample_and_score, &ranking);
        free(ranking.draws);
    }
    EACH (node, *nodes)
        *node = decision.feasible[*node];
}

bool may_evict_on(struct session *session, uint32_t task, uint32_t node)
{
    return framework_first_fit(session->framework, task, PROFILE_EVICTION, &(index_vec){ &node, 1, 1 }, 0) !=
           NONE;
}
