/* fitting.c - would a gang fit, now or once some leases have ended? */
#include "policy/backfill/line.h"
#include "policy/common/misfit.h"

static void put(struct line *line, uint32_t pod, uint32_t node)
{
    cluster_apply(line->view, &(struct change){ .type = node == NONE ? CHANGE_POD_UNBOUND : CHANGE_POD_BOUND,
                                                .id = pod,
                                                .node = node,
                                                .gpu = line->run->pods.at[pod].gpu });
}

bool batch_is_within(const struct line *line, uint32_t gang, const double *spare)
{
    const struct cluster *view = line->view;
    const uint32_t *pods = line->applicants[gang].pods.at;
    const struct requests *first = view->pods.at[pods[0]].shape->spec->requests;
    size_t count = line_batch(line, gang);
    bool alike = line->run->trace->demand.gangs.at[gang].parts.len == 1;
    EACH (need, first->needs) {
        double wanted = (double)need->value * (alike ? (double)count : 1);
        for (size_t i = 1; i < count && !alike; i++)
            wanted += (double)amount_of(view->pods.at[pods[i]].shape->spec->requests->needs, need->resource);
        if (wanted >
            (spare ? spare[need->resource] : view->capacity[need->resource] - view->usage[need->resource]))
            return false;
    }
    return true;
}

static uint32_t best_outside(const struct decision *decision, const bool *shunned)
{
    size_t best = decision->feasible_count;
    if (!shunned || !shunned[decision->node] || !decision->totals)
        return decision->node;
    for (size_t i = 0; i < decision->feasible_count; i++)
        if (!shunned[decision->feasible[i]] &&
            (best == decision->feasible_count || decision->totals[i] > decision->totals[best]))
            best = i;
    return best < decision->feasible_count ? decision->feasible[best] : decision->node;
}

void batch_withdraw(struct line *line, placements *chosen)
{
    for (; chosen->len; chosen->len--)
        put(line, vec_last(*chosen).pod, NONE);
}

bool batch_place(struct line *line, uint32_t gang, const bool *shunned, placements *chosen,
                 struct reason *why, struct text *message)
{
    const struct applicant *applicant = &line->applicants[gang];
    chosen->len = 0;
    for (size_t count = line_batch(line, gang); chosen->len < count;) {
        uint32_t pod = applicant->pods.at[chosen->len];
        const struct shape *shape = line->view->pods.at[pod].shape;
        uint32_t profile = kube_config_profile_for(line->config, shape);
        struct decision decision;
        decide(line->decider,
               &(struct question){ .pod = pod,
                                   .profile = profile == NONE ? 0 : profile,
                                   .sample_percent = 100,
                                   .seed = line->run->seed },
               false, &decision);
        if (decision.node == NONE) {
            if (why)
                *why = misfit_judge(line->view,
                                    &(struct misfit){ shape, decider_cause(line->decider, decision.refusal),
                                                      applicant->placed + (int32_t)chosen->len,
                                                      applicant->placed + (int32_t)count },
                                    message);
            batch_withdraw(line, chosen);
            return false;
        }
        vec_push(*chosen, (struct placement){ pod, best_outside(&decision, shunned), decision.runner_up });
        cluster_seat(line->view, pod, vec_last(*chosen).node == decision.node ? decision.gpu : 0);
        put(line, pod, vec_last(*chosen).node);
    }
    return true;
}

static void keep_reservation(struct line *line, usec shadow, const placements *chosen)
{
    const struct cluster *view = line->view;
    line->reservation.shadow = shadow;
    memset(line->reservation.wanted, 0, view->node_slots * sizeof(bool));
    EACH (each, *chosen)
        line->reservation.wanted[each->node] = true;
    for (size_t resource = 0; resource < view->catalog->resources.len; resource++)
        line->reservation.extra[resource] = view->capacity[resource] - view->usage[resource];
}

bool batch_reserve(struct line *line, uint32_t gang, usec earliest, usec latest)
{
    const struct lease *leases = line->leases.at;
    placements chosen = { 0 };
    size_t ended = 0;
    bool fits = false;
    while (!fits && ended < line->leases.len && leases[ended].ends <= latest) {
        usec shadow = MAX(earliest, leases[ended].ends);
        for (; ended < line->leases.len && leases[ended].ends <= shadow; ended++)
            put(line, leases[ended].pod, NONE);
        fits = batch_is_within(line, gang, NULL) && batch_place(line, gang, NULL, &chosen, NULL, NULL);
        if (fits)
            keep_reservation(line, shadow, &chosen);
    }
    batch_withdraw(line, &chosen);
    while (ended-- > 0)
        put(line, leases[ended].pod, leases[ended].node);
    vec_release(chosen);
    return fits;
}
