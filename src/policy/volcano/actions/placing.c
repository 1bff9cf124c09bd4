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

bool place_task(struct session *session, uint32_t task, bool may_pipeline, struct reason *reason)
{
    struct question question = question_for(session, task, PROFILE_IDLE);
    struct decision decision;
    decide(session->framework, &question, false, &decision);
    if (decision.node == NONE && may_pipeline && session->evicted + session->room.stopping.entries > 0) {
        question.profile = PROFILE_FUTURE;
        decide(session->framework, &question, false, &decision);
    }
    if (decision.node == NONE) {
        *reason = framework_cause(session->framework, decision.refusal);
        return false;
    }
    if (question.profile == PROFILE_IDLE)
        statement_allocate(session, task, decision.node,
                           (struct choice){ session->now, decision.runner_up, session->scan_start });
    else
        statement_pipeline(session, task, decision.node);
    session->scan_start = decision.next_start;
    return true;
}

struct ranking {
    const struct decision *decision;
    size_t sample;
    uint64_t seed;
    const struct catalog *catalog;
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
    return order ? order
                 : COMPARE(draw(ranking->seed, DRAW_PREEMPTION_ORDER, decision->feasible[a], 0),
                           draw(ranking->seed, DRAW_PREEMPTION_ORDER, decision->feasible[b], 0));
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
                               session->run->seed, session->view->catalog };
    index_vec *nodes = &session->nodes;
    question.sample_percent = 100;
    question.scan_start = best_first ? question.scan_start : 0;
    decide(session->framework, &question, true, &decision);
    nodes->len = 0;
    for (uint32_t position = 0; position < decision.feasible_count; position++)
        vec_push(*nodes, position);
    if (best_first)
        vec_sort_with(*nodes, by_sample_and_score, &ranking);
    EACH (node, *nodes)
        *node = decision.feasible[*node];
}

bool fits_without_victims(const struct session *session, uint32_t task, uint32_t node, size_t first)
{
    EACH (need, task_needs(session, task)) {
        int64_t room = room_future_idle(&session->room, session->view, need->resource, node);
        for (size_t i = first; i < session->victims.len && room < need->value; i++)
            room += amount_of(task_needs(session, session->victims.at[i]), need->resource);
        if (room < need->value)
            return false;
    }
    return true;
}
