#include "analysis/advise/scheduler/more_nodes.h"

#include "analysis/advise/scheduler/confirmation.h"
#include "analysis/advise/trial.h"

/* The count is bisected this often, so it is within a thirty-second of the pool of the fewest. */
enum { BISECTIONS = 5 };

/* Aim somewhat below long waits, so that the luck of a seed does not bring the item back. */
#define MARGIN 0.9

struct pool_choice {
    const char *name;
    size_t nodes;
};

/* The pool whose nodes took the pods that waited longest.  If no pod that waited was placed, the largest. */
static struct pool_choice choose_pool(const struct experiment *experiment)
{
    const struct run *run = experiment->adviser->baseline;
    struct map waits_by_node = { 0 };
    struct map waits = { 0 };
    struct map sizes = { 0 };
    struct symbols names = { 0 };
    sym best = 0;
    EACH (pod, run->pods)
        if (pod->scheduled != NEVER)
            map_add(&waits_by_node, pod->node, avoidable_wait(run, pod) / SECOND);
    EACH (lifetime, run->node_costs.lifetimes) {
        if (lifetime->earlier != NONE || node_is_control_plane(run->catalog, lifetime->node))
            continue;
        sym pool = symbols_intern(&names, inferred_pool(run->catalog, lifetime->node).text);
        map_add(&sizes, pool, 1);
        if (map_add(&waits, pool, 1 + map_get(&waits_by_node, lifetime->node->id)) > map_get(&waits, best))
            best = pool;
    }
    struct pool_choice choice = {
        best ? findings_text(experiment->adviser->findings, "%s", symbols_text(&names, best)) : NULL,
        (size_t)map_get(&sizes, best)
    };
    map_release(&waits_by_node);
    map_release(&waits);
    map_release(&sizes);
    symbols_release(&names);
    return choice;
}

static const char *what_if_text(const struct experiment *experiment, const char *pool, size_t count)
{
    return findings_text(experiment->adviser->findings, "%zu:%s", count, pool);
}

static bool prepare(const struct experiment *experiment, struct advice_trial *trial, const char *pool,
                    size_t count)
{
    struct trial_what_ifs what_ifs = { .of[WHAT_IF_ADD_NODES] = what_if_text(experiment, pool, count) };
    return trial_prepare(trial, experiment->adviser, NULL, &what_ifs) == 0;
}

/* Return 1 if so many more nodes halve the waits in the seen parts, and bring all the waits down to
 * `most_seconds`; 0 if not; or -1 on failure. */
static int are_enough(struct experiment *experiment, const char *pool, size_t count, double most_seconds)
{
    struct advice_trial trial = { 0 };
    int answer = 0;
    if (prepare(experiment, &trial, pool, count)) {
        struct series series = { .policy = trial.policy, .trace = trial.trace };
        answer = experiment_replay(experiment, &(struct series *){ &series }, 1, 2)
                     ? -1
                     : 2 * series_sum(&series, 0, SEEN_PARTS) <=
                               series_sum(&experiment->baseline, 0, SEEN_PARTS) &&
                           series_sum(&series, 0, PARTS) <= most_seconds;
        series_release(&series);
    }
    trial_release(&trial);
    return answer;
}

static void add_item(const struct experiment *experiment, const struct series *series,
                     struct pool_choice pool, size_t count)
{
    struct findings *findings = experiment->adviser->findings;
    struct advice advice = confirmed_advice(experiment, series, 1); /* as its commands have one seed */
    struct counted_noun nodes = counted((double)count, "node");
    advice.adds_nodes = true;
    advice.subject = pool.name;
    advice.title = findings_text(findings, "Add %s to the pool %s", nodes.text, pool.name);
    advice.text = findings_text(findings,
                                "%s No setting that podsim tried halves the waits. With %s beside the pool's "
                                "%zu, they fall by %.0f%% on %zu fresh seeds.",
                                experiment_main_cause(experiment), nodes.text, pool.nodes,
                                100 * confirmed_gain(experiment, series, 0), experiment->fresh_seeds);
    advice.how = "Raise the size of the node pool. `podsim size` finds the number for a target of your own.";
    advice.proof = (struct proof){
        .command = "replay",
        .flags = findings_text(findings, "--seed 1 --until %llds", (long long)(experiment->until / SECOND)),
        .change = findings_text(findings, "--add-nodes %s", what_if_text(experiment, pool.name, count))
    };
    findings_advise(findings, advice);
}

int advise_more_nodes(struct experiment *experiment, double long_waits, bool *advised)
{
    struct pool_choice pool = choose_pool(experiment);
    *advised = false;
    if (!pool.name || !is_plain_name(pool.name))
        return 0;
    size_t too_few = 0;
    size_t enough = pool.nodes;
    double most_seconds = MARGIN * long_waits;
    int answer = are_enough(experiment, pool.name, enough, most_seconds);
    if (answer == 0) {
        most_seconds = INFINITY;
        answer = are_enough(experiment, pool.name, enough, most_seconds);
    }
    if (answer <= 0)
        return answer;
    for (int step = 0; step < BISECTIONS && too_few + 1 < enough; step++) {
        size_t middle = (too_few + enough) / 2;
        answer = are_enough(experiment, pool.name, middle, most_seconds);
        if (answer < 0)
            return -1;
        *(answer ? &enough : &too_few) = middle;
    }

    struct advice_trial trial = { 0 };
    enum confirmation confirmation = NO_GAIN;
    int status = prepare(experiment, &trial, pool.name, enough) ? 0 : -1;
    struct series series = { .policy = trial.policy, .trace = trial.trace };
    status = status ? status : confirm(experiment, &series, 0, &confirmation);
    *advised = confirmation == CONFIRMED;
    if (*advised)
        add_item(experiment, &series, pool, enough);
    series_release(&series);
    trial_release(&trial);
    return status;
}
