/* decider.c - the cycle: pre-filter, the nominated node, a sampled scan, scores, a choice */
#include "base/hash.h"
#include "policy/kube/framework/decider_internal.h"

enum { SMALLEST_SAMPLE = 100 };

struct decider *decider_create(const struct kube_config *config, struct cluster *cluster,
                               enum decider_mode mode)
{
    struct decider *decider = NEW(struct decider, 1);
    decider->config = config;
    decider->cluster = decider->cycle.cluster = cluster;
    decider->mode = mode;
    decider->cycle.reference = mode == DECIDE_REFERENCE;
    decider->calls = mem_alloc(config->profile_count, sizeof *decider->calls);
    for (size_t profile = 0; profile < config->profile_count; profile++) {
        for (size_t index = 0; index < config->profiles[profile].plugin_count; index++) {
            const struct configured_plugin *configured = &config->profiles[profile].plugins[index];
            struct call *call = &decider->calls[profile][index];
            *call = (struct call){ configured->plugin, &decider->cycle, configured->args,
                                   NEW(char, configured->plugin->state_size) };
            if (configured->plugin->follow && configured->points)
                vec_push(decider->followers, call);
        }
    }
    lineup_init(&decider->lineup, cluster);
    vec_reserve(decider->feasible, decider->lineup.capacity + BLOCK);
    vec_extend(decider->totals, decider->lineup.capacity + BLOCK);
    vec_reserve(decider->raw, decider->lineup.capacity);
    sieves_init(decider);
    diagnoses_init(decider);
    return decider;
}

void decider_destroy(struct decider *decider)
{
    if (!decider)
        return;
    for (size_t profile = 0; profile < decider->config->profile_count; profile++) {
        for (struct call *call = decider->calls[profile];
             call < decider->calls[profile] + decider->config->profiles[profile].plugin_count; call++) {
            if (call->plugin->release)
                call->plugin->release(call->state);
            free(call->state);
        }
    }
    for (size_t plugin = 0; plugin < MOST_PLUGINS; plugin++)
        vec_release(decider->detail[plugin]);
    sieves_release(decider);
    diagnoses_release(decider);
    lineup_release(&decider->lineup);
    vec_release(decider->followers);
    vec_release(decider->cycle.named);
    vec_release(decider->feasible);
    vec_release(decider->totals);
    vec_release(decider->raw);
    vec_release(decider->touched);
    vec_release(decider->sifted);
    vec_release(decider->name_hashes);
    free(decider->calls);
    free(decider);
}

void decider_report_to(struct decider *decider, struct run *run)
{
    decider->cycle.run = run;
}

void decider_rehearse(struct decider *decider, bool rehearsal)
{
    decider->cycle.rehearsal = rehearsal;
}

usec decider_delay(const struct decider *decider)
{
    return decider->cycle.filter_time + decider->cycle.score_time;
}

size_t decider_sample_size(const struct profile *profile, int32_t sample_percent, size_t nodes)
{
    int64_t percent = sample_percent < 0 ? profile->sample_percent : sample_percent;
    if (profile->order[AT_SCORE].len == 0 && profile->sifters.len == 0)
        return 1;
    if (percent == 0)
        percent = MAX(5, 50 - (int64_t)nodes / 125);
    return MIN(nodes, MAX(SMALLEST_SAMPLE, nodes * (size_t)percent / 100));
}

/* The scan ends on meeting one feasible node more than is wanted, and the next begins with that one. */
static size_t plain_scan(struct decider *decider, const index_vec *nodes, size_t start, size_t wanted)
{
    for (size_t examined = 0; examined < nodes->len; examined++) {
        uint32_t node = nodes->at[(start + examined) % nodes->len];
        if (cycle_filter(decider, node))
            continue;
        if (decider->feasible.len == wanted)
            return examined;
        vec_push(decider->feasible, node);
    }
    return nodes->len;
}

static const index_vec *candidates(struct decider *decider)
{
    index_vec *named = &decider->cycle.named;
    if (!decider->cycle.outside)
        return &decider->lineup.order;
    for (size_t i = named->len; i-- > 0;)
        if (!decider->cluster->nodes[named->at[i]])
            vec_swap_out(*named, i);
    return named;
}

/* Fill `feasible` with up to `wanted` nodes, and return how many were examined. */
static size_t scan(struct decider *decider, const index_vec *nodes, size_t start, size_t wanted,
                   bool only_best)
{
    if (nodes != &decider->lineup.order || decider->mode != DECIDE_FAST || !decider->lineup.exact)
        return plain_scan(decider, nodes, start, wanted);
    return diagnose_if_cheap(decider) ? nodes->len
                                      : sieve_scan(decider, start % nodes->len, wanted, only_best);
}

/* False if there is nothing to scan. */
static bool open_cycle(struct decider *decider, uint32_t pod, uint32_t profile)
{
    cycle_begin(decider, pod, profile);
    lineup_follow(&decider->lineup);
    cycle_pre_filter(decider);
    decider->feasible.len = decider->sifted.len = 0;
    decider->rules_sieve = NULL;
    decider->has_only_best = false;
    return !decider->cycle.refusal && decider->cluster->node_count;
}

static void search(struct decider *decider, const struct question *question, struct decision *decision)
{
    uint32_t nominated = decider->cycle.pod->nominated;
    bool has_nomination = nominated != NONE && decider->cluster->nodes[nominated];
    if (has_nomination && !cycle_filter(decider, nominated)) {
        vec_push(decider->feasible, nominated);
        cycle_sift(decider);
        if (decider->feasible.len)
            return;
        decider->sifted.len = 0;
    }
    size_t all = decider->cluster->node_count;
    const index_vec *nodes = candidates(decider);
    size_t examined = scan(decider, nodes, question->scan_start,
                           decider_sample_size(decider->profile, question->sample_percent, nodes->len),
                           question->only_best);
    if (has_nomination && !decider->cycle.outside) /* its rejection counts, even outside the scanned range */
        examined +=
            (decider->lineup.position[nominated] + all - question->scan_start % all) % all >= examined;
    decision->next_start = (uint32_t)((question->scan_start + examined) % all);
    cycle_sift(decider);
}

void decider_snapshot(struct decider *decider)
{
    EACH (call, decider->followers)
        (*call)->plugin->follow(*call);
    lineup_follow(&decider->lineup);
}

static uint32_t best_by_name(const struct catalog *catalog, const struct decision *decision, uint32_t except)
{
    uint32_t best = NONE;
    int32_t highest = INT32_MIN;
    for (size_t i = 0; i < decision->feasible_count; i++) {
        uint32_t node = decision->feasible[i];
        int32_t total = decision->totals[i];
        if (node != except &&
            (total > highest || (total == highest && catalog_node_order(catalog, node, best) < 0))) {
            best = node;
            highest = total;
        }
    }
    return best;
}

void decide(struct decider *decider, const struct question *question, bool score_lone_node,
            struct decision *decision)
{
    *decision = (struct decision){ .node = NONE, .runner_up = NONE, .next_start = question->scan_start };
    decider_snapshot(decider);
    if (open_cycle(decider, question->pod, question->profile))
        search(decider, question, decision);
    decision->feasible = decider->feasible.at;
    decision->feasible_count = decider->feasible.len;
    if (decision->feasible_count == 0) {
        decision->refusal = diagnose(decider);
    } else if (decision->feasible_count == 1 && !score_lone_node) {
        decision->node = decision->feasible[0];
    } else {
        cycle_score(decider, decision);
        cycle_choose(decider, question, decision);
        if (question->seed == SEED_BY_NAME) {
            decision->node = best_by_name(decider->cluster->catalog, decision, NONE);
            decision->runner_up = best_by_name(decider->cluster->catalog, decision, decision->node);
        }
    }
    if (decision->node != NONE && requests_share_gpu(decider->cycle.shape->spec->requests))
        decision->gpu = cycle_choose_gpu(decider, decision->node);
}

/* An extender may refuse any node, so it is shown them all. */
static void find_room(struct decider *decider)
{
    scan(decider, candidates(decider), 0, decider->profile->sifters.len ? decider->cluster->node_count : 1,
         false);
    cycle_sift(decider);
}

const struct refusal *decider_examine(struct decider *decider, uint32_t pod, uint32_t profile)
{
    if (open_cycle(decider, pod, profile) && decider->profile->sifters.len)
        find_room(decider);
    return diagnose(decider);
}

const struct refusal *decider_probe(struct decider *decider, uint32_t pod, uint32_t profile, uint32_t *room)
{
    if (open_cycle(decider, pod, profile))
        find_room(decider);
    *room = decider->feasible.len ? decider->feasible.at[0] : NONE;
    return decider->feasible.len ? NULL : diagnose(decider);
}

uint32_t decider_first_fit(struct decider *decider, uint32_t pod, uint32_t profile, const index_vec *nodes,
                           size_t from)
{
    cycle_begin(decider, pod, profile);
    cycle_pre_filter(decider);
    for (size_t position = from; position < nodes->len && !decider->cycle.refusal; position++)
        if (decider->cluster->nodes[nodes->at[position]] && !cycle_filter(decider, nodes->at[position]))
            return (uint32_t)position;
    return NONE;
}

bool decider_hint(struct decider *decider, uint32_t pod, uint32_t profile, uint64_t rejectors,
                  const struct wake *wake)
{
    cycle_begin(decider, pod, profile);
    EACH_BIT (index, rejectors) {
        const struct call *call = &decider->call[index];
        if ((call->plugin->wakes_on & BIT(wake->type)) &&
            (wake->type == WAKE_NODE_OPENED || !call->plugin->hint || call->plugin->hint(call, wake)))
            return true;
    }
    return false;
}

void decider_serve(struct decider *decider, struct kube_scheduler *scheduler)
{
    decider->cycle.scheduler = scheduler;
}

const struct call *decider_call(struct decider *decider, uint32_t pod, uint32_t profile, size_t plugin)
{
    if (pod != NONE)
        cycle_begin(decider, pod, profile);
    return &decider->calls[profile][plugin];
}

bool decider_looked_afar(const struct decider *decider)
{
    return decider->has_live_filter || decider->profile->sifters.len;
}

void decider_describe(struct decider *decider, verdict marked, struct text *out)
{
    const struct call *call = &decider->call[verdict_plugin(marked)];
    const char *separator = "";
    EACH_BIT (reason, verdict_reasons(marked)) {
        text_format(out, "%s%s", separator, call->plugin->reasons ? call->plugin->reasons[reason] : "");
        if (call->plugin->describe)
            call->plugin->describe(call, (unsigned)reason, out);
        separator = ", ";
    }
}
