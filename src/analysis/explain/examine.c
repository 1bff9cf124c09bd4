#include "analysis/explain/examine.h"

#include "model/gpus.h"
#include "policy/kube/framework/message.h"

struct examining {
    const struct examination_request *request;
    const struct cluster *cluster;
    struct seat seat;
    amounts needs;
    struct examination *out;
};

static const struct kube_plugin *refuser(const struct examining *examining, verdict refused)
{
    return refused ? examining->seat.profile->plugins[verdict_plugin(refused)].plugin : NULL;
}

/* What is free for this pod: a nominated pod of its priority or more holds its room already. */
static int64_t spare_for_pod(const struct examining *examining, uint32_t resource, uint32_t node)
{
    const struct cluster *cluster = examining->cluster;
    const struct pod *pod = &cluster->pods.at[examining->request->pod];
    int64_t spare = cluster_spare(cluster, resource, node);
    EACH (id, cluster->nominees[node]) {
        const struct pod *nominee = &cluster->pods.at[*id];
        if (nominee != pod && nominee->priority >= pod->priority)
            spare -= amount_of(nominee->shape->spec->requests->needs, resource);
    }
    return MAX(spare, 0);
}

/* For a node that has enough in all. */
static void describe_gpus(const struct cluster *cluster, uint32_t node, struct text *out)
{
    struct gpu_room room;
    gpu_room_of(cluster, node, &room);
    text_format(out, "; %lld idle GPU%s", (long long)MAX(0, room.idle), room.idle == 1 ? "" : "s");
    const char *separator = ", and shared ones with ";
    for (uint8_t gpu = 1; gpu <= room.last; gpu++) {
        if (room.taken[gpu]) {
            text_format(out, "%s%d", separator, MAX(0, gpu_free(&room, gpu)));
            separator = ", ";
        }
    }
    text_format(out, "%s", room.last ? " free" : "");
}

static void describe_shortfall(const struct examining *examining, uint32_t node, verdict refused,
                               struct text *out)
{
    const struct cluster *cluster = examining->cluster;
    EACH_BIT (index, verdict_reasons(refused)) {
        struct amount need = examining->needs.at[index];
        int64_t spare = spare_for_pod(examining, need.resource, node);
        if (spare >= need.value && need.resource == cluster->catalog->gpus.resource) {
            describe_gpus(cluster, node, out);
            continue;
        }
        text_format(out, "; %s %s free, %s short", quantity_text(need.resource, (double)spare).text,
                    catalog_resource_name(cluster->catalog, need.resource),
                    quantity_text(need.resource, (double)(need.value - spare)).text);
    }
    if (cluster->nominees[node].len > (cluster->pods.at[examining->request->pod].nominated == node))
        text_format(out, "; a pod is nominated to it");
}

static void list_nodes(const struct examining *examining, const struct refusal *refusal, uint32_t *row_of)
{
    struct examination *out = examining->out;
    for (uint32_t node = 0; node < examining->cluster->node_slots; node++) {
        if (!examining->cluster->nodes[node])
            continue;
        verdict refused = refusal->verdicts[node];
        struct node_finding finding = { .node = catalog_node_name(examining->cluster->catalog, node),
                                        .plugin = refused ? refuser(examining, refused)->name : NULL };
        if (refused && refusal->outright)
            text_format(&finding.reasons, "%s", refusal->outright);
        if (refused)
            decider_describe(examining->seat.decider, refused, &finding.reasons);
        if (refused && finding.reasons.len == 0)
            text_format(&finding.reasons, "it gave no reason");
        if (refused && refuser(examining, refused)->judges_room)
            describe_shortfall(examining, node, refused, &finding.reasons);
        out->passing += !refused;
        row_of[node] = (uint32_t)out->nodes.len;
        vec_push(out->nodes, finding);
    }
}

static void describe_room(const struct examining *examining, const struct refusal *refusal,
                          struct amount need)
{
    const struct cluster *cluster = examining->cluster;
    double total = 0;
    int64_t most = 0;
    size_t eligible = 0;
    bool offered = false;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        offered |=
            cluster->nodes[node] && amount_of(cluster->nodes[node]->node->allocatable, need.resource) > 0;
        if (!cluster->nodes[node] ||
            (refusal->verdicts[node] && !refuser(examining, refusal->verdicts[node])->judges_room))
            continue;
        total += (double)spare_for_pod(examining, need.resource, node);
        most = MAX(most, spare_for_pod(examining, need.resource, node));
        eligible++;
    }
    struct text *out = &examining->out->amounts;
    if (!offered && most == 0) {
        text_format(out, "no node has any %s, needs %s",
                    catalog_resource_name(cluster->catalog, need.resource),
                    quantity_text(need.resource, (double)need.value).text);
        return;
    }
    text_format(out, "%s %s free", quantity_text(need.resource, total).text,
                need.resource == RESOURCE_CPU ? "CPUs"
                                              : catalog_resource_name(cluster->catalog, need.resource));
    if (eligible < cluster->node_count)
        text_format(out, " on the %zu nodes that it may use", eligible);
    text_format(out, ", at most %s on a node, needs %s", quantity_text(need.resource, (double)most).text,
                quantity_text(need.resource, (double)need.value).text);
}

/* Upstream's message does not say which label is at fault, and one that no node has is usually a slip. */
static void describe_unmet_selector(const struct examining *examining)
{
    const struct cluster *cluster = examining->cluster;
    const struct selector *selector =
        &cluster->pods.at[examining->request->pod].shape->spec->node_rules->selector;
    for (const struct requirement *wanted = selector->at; wanted < selector->at + selector->len; wanted++) {
        bool met = false;
        for (uint32_t node = 0; node < cluster->node_slots && !met; node++)
            met = cluster->nodes[node] && selector_matches(&(struct selector){ .at = wanted, .len = 1 },
                                                           cluster->nodes[node]->labels);
        if (!met && wanted->values.len == 1)
            text_format(&examining->out->amounts, "; no node has the label %s=%s",
                        catalog_text(cluster->catalog, wanted->key),
                        catalog_text(cluster->catalog, wanted->values.at[0]));
    }
}

static void describe_amounts(const struct examining *examining, const struct refusal *refusal)
{
    const char *detail = examining->request->detail;
    struct examination *out = examining->out;
    EACH (need, examining->needs)
        if (same(detail, catalog_resource_name(examining->cluster->catalog, need->resource)))
            describe_room(examining, refusal, *need);
    size_t refused = 0;
    const struct node_finding *example = NULL;
    EACH (finding, out->nodes) {
        if (finding->plugin && same(finding->plugin, detail)) {
            refused++;
            example = example ? example : finding;
        }
    }
    if (example)
        text_format(&out->amounts, "%zu of %zu nodes: %s", refused, out->nodes.len,
                    text_string(&example->reasons));
    if (example && same(detail, "NodeAffinity"))
        describe_unmet_selector(examining);
    if (!out->amounts.len && out->passing)
        text_format(&out->amounts, "%zu of %zu nodes could take it", out->passing, out->nodes.len);
}

static void add_scores(const struct examining *examining, const struct decision *decision,
                       const uint32_t *row_of)
{
    struct examination *out = examining->out;
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++) {
        out->nodes.at[row_of[decision->feasible[i]]].scored = true;
        out->nodes.at[row_of[decision->feasible[i]]].total =
            kube_config_points(examining->seat.config, decision->totals[i]);
    }
    EACH (plugin, examining->seat.profile->order[AT_SCORE]) {
        if (!decision->scores[*plugin])
            continue;
        for (size_t i = 0; i < decision->feasible_count; i++)
            out->nodes.at[row_of[decision->feasible[i]]].scores[out->scorers.len] =
                kube_config_points(examining->seat.config, decision->scores[*plugin][i]);
        vec_push(out->scorers, examining->seat.profile->plugins[*plugin].plugin->name);
    }
}

static int by_merit(const void *left, const void *right, void *context)
{
    const struct examination_request *request = context;
    const struct node_finding *a = left;
    const struct node_finding *b = right;
    int order = COMPARE(a->plugin != NULL, b->plugin != NULL);
    order = order ? order : COMPARE(b->scored, a->scored);
    order = order ? order : COMPARE(b->total, a->total);
    order = order ? order : COMPARE(same(b->node, request->winner), same(a->node, request->winner));
    order = order ? order : COMPARE(same(b->node, request->runner_up), same(a->node, request->runner_up));
    return order ? order : strverscmp(a->node, b->node);
}

bool examine_panel(const struct panel *panel, const struct settings *settings, usec now,
                   const struct examination_request *request, struct examination *out)
{
    *out = (struct examination){ .ties_by_name = setting_flag(settings, SET_TIES_BY_NAME) };
    const struct cluster *cluster = panel->cluster;
    const struct pod *pod = request->pod < cluster->pods.len ? &cluster->pods.at[request->pod] : NULL;
    if (!pod || !pod->shape || pod->node != NONE)
        return false;
    struct examining examining = { request, cluster, panel_seat(panel, pod->shape),
                                   pod->shape->spec->requests->needs, out };
    struct decider *decider = examining.seat.decider;
    uint32_t *row_of = NEW(uint32_t, cluster->node_slots);
    const struct refusal *refusal = decider_examine(decider, request->pod, examining.seat.profile_index);
    list_nodes(&examining, refusal, row_of);
    describe_amounts(&examining, refusal);

    struct question question = { .pod = request->pod,
                                 .profile = examining.seat.profile_index,
                                 .scan_start = request->scan_start,
                                 .sample_percent = setting_or(settings, SET_SAMPLE_PERCENT, -1) };
    struct decision decision;
    decide(decider, &question, true, &decision);
    add_scores(&examining, &decision, row_of);
    out->nominated = decision.node != NONE && decision.node == pod->nominated;
    if (decision.refusal) {
        struct preemption preemption = { 0 };
        preempt(decider, &question, &(struct preemption_options){ .now = now }, &preemption);
        refusal_message(decider, &preemption, &out->message);
        preemption_release(&preemption);
    }
    vec_sort_with(out->nodes, by_merit, request);
    free(row_of);
    return true;
}

bool examine(struct past *past, const struct examination_request *request, struct examination *out)
{
    past_seek(past, request->time);
    past_seek_turn(past, request->pod);
    past_recall(past, request->pod);
    return examine_panel(&past->panel, &past->settings, past->origin + request->time, request, out) &&
           !past->run->failed;
}

void examination_release(struct examination *examination)
{
    EACH (finding, examination->nodes)
        text_release(&finding->reasons);
    vec_release(examination->nodes);
    vec_release(examination->scorers);
    text_release(&examination->message);
    text_release(&examination->amounts);
}
