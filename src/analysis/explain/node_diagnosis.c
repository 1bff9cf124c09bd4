#include "analysis/explain/node_diagnosis.h"

#include "analysis/explain/amounts.h"
#include "analysis/explain/volumes.h"
#include "model/devices/claims.h"
#include "model/gpus.h"
#include "policy/kube/framework/message.h"

struct diagnosing {
    const struct node_diagnosis_request *request;
    const struct cluster *cluster;
    struct profile_ref profile_ref;
    amounts needs;
    struct node_diagnosis *out;
};

static const struct kube_plugin *refuser(const struct diagnosing *diagnosing, filter_status refused)
{
    return refused ? diagnosing->profile_ref.profile->plugins[filter_status_plugin(refused)].plugin : NULL;
}

/* For a node that has enough GPU capacity in total, but not on the right devices. */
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

static void describe_shortfall(const struct diagnosing *diagnosing, uint32_t node, filter_status refused,
                               struct text *out)
{
    const struct cluster *cluster = diagnosing->cluster;
    EACH_BIT (index, filter_status_reasons(refused)) {
        struct amount need = diagnosing->needs.at[index];
        int64_t spare = spare_for_pod(cluster, diagnosing->request->pod, need.resource, node);
        if (spare >= need.value && need.resource == cluster->catalog->gpus.resource) {
            describe_gpus(cluster, node, out);
            continue;
        }
        text_format(out, "; %s %s free, %s short", quantity_text(need.resource, (double)spare).text,
                    catalog_resource_name(cluster->catalog, need.resource),
                    quantity_text(need.resource, (double)(need.value - spare)).text);
    }
    if (cluster->nominated_pods[node].len >
        (cluster_pod(cluster, diagnosing->request->pod)->nominated == node))
        text_format(out, "; a pod is nominated to it");
}

static void describe_devices(const struct diagnosing *diagnosing, uint32_t node, struct node_finding *finding)
{
    const struct shape *shape = cluster_pod(diagnosing->cluster, diagnosing->request->pod)->shape;
    describe_unmet_claims(diagnosing->cluster, shape, node, &finding->reasons);
    finding->device_supply = rank_by_supply(diagnosing->cluster, shape, node);
}

static void list_nodes(const struct diagnosing *diagnosing, const struct refusal *refusal, uint32_t *row_of)
{
    struct node_diagnosis *out = diagnosing->out;
    for (uint32_t node = 0; node < diagnosing->cluster->node_slots; node++) {
        if (!diagnosing->cluster->nodes[node])
            continue;
        filter_status refused = refusal->statuses[node];
        struct node_finding finding = { .node = catalog_node_name(diagnosing->cluster->catalog, node),
                                        .plugin = refused ? refuser(diagnosing, refused)->name : NULL };
        if (refused && refusal->pre_filter_reason)
            text_format(&finding.reasons, "%s", refusal->pre_filter_reason);
        if (refused)
            framework_describe(diagnosing->profile_ref.framework, refused, &finding.reasons);
        if (refused && finding.reasons.len == 0)
            text_format(&finding.reasons, "the plugin gave no reason");
        if (refused && refuser(diagnosing, refused)->checks_resources)
            describe_shortfall(diagnosing, node, refused, &finding.reasons);
        if (refused)
            describe_volumes_on(diagnosing->cluster,
                                cluster_pod(diagnosing->cluster, diagnosing->request->pod)->shape,
                                finding.plugin, node, &finding.reasons);
        if (refuser(diagnosing, refused) == &dynamic_resources_plugin)
            describe_devices(diagnosing, node, &finding);
        out->passing += !refused;
        row_of[node] = (uint32_t)out->nodes.len;
        vec_push(out->nodes, finding);
    }
}

static void add_scores(const struct diagnosing *diagnosing, const struct decision *decision,
                       const uint32_t *row_of)
{
    struct node_diagnosis *out = diagnosing->out;
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++) {
        out->nodes.at[row_of[decision->feasible[i]]].scored = true;
        out->nodes.at[row_of[decision->feasible[i]]].total =
            kube_config_points(diagnosing->profile_ref.config, decision->totals[i]);
    }
    EACH (plugin, diagnosing->profile_ref.profile->order[AT_SCORE]) {
        if (!decision->scores[*plugin])
            continue;
        for (size_t i = 0; i < decision->feasible_count; i++)
            out->nodes.at[row_of[decision->feasible[i]]].scores[out->scorers.len] =
                kube_config_points(diagnosing->profile_ref.config, decision->scores[*plugin][i]);
        vec_push(out->scorers, diagnosing->profile_ref.profile->plugins[*plugin].plugin->name);
    }
}

static int by_merit(const void *left, const void *right, void *context)
{
    const struct node_diagnosis_request *request = context;
    const struct node_finding *a = left;
    const struct node_finding *b = right;
    int order = COMPARE(a->plugin != NULL, b->plugin != NULL);
    order = order ? order : COMPARE(b->scored, a->scored);
    order = order ? order : COMPARE(b->total, a->total);
    order = order ? order : COMPARE(b->device_supply, a->device_supply);
    order = order ? order : COMPARE(same(b->node, request->winner), same(a->node, request->winner));
    order = order ? order : COMPARE(same(b->node, request->runner_up), same(a->node, request->runner_up));
    return order ? order : strverscmp(a->node, b->node);
}

bool diagnose_in_cluster(const struct rebuilt_cluster *rebuilt, const struct run *run,
                         const struct settings *settings, usec now,
                         const struct node_diagnosis_request *request, struct node_diagnosis *out)
{
    *out = (struct node_diagnosis){ .ties_by_name = setting_flag(settings, SET_TIES_BY_NAME) };
    const struct cluster *cluster = rebuilt->cluster;
    const struct pod *pod = cluster_pod(cluster, request->pod);
    if (!pod->shape || pod->node != NONE)
        return false;
    struct diagnosing diagnosing = { request, cluster, rebuilt_cluster_profile(rebuilt, pod->shape),
                                     pod->shape->spec->requests->needs, out };
    struct framework *framework = diagnosing.profile_ref.framework;
    uint32_t *row_of = NEW(uint32_t, cluster->node_slots);
    const struct refusal *refusal =
        framework_examine(framework, request->pod, diagnosing.profile_ref.profile_index);
    list_nodes(&diagnosing, refusal, row_of);
    out->has_device_claims = pod->shape->spec->resource_claims.len;
    struct amounts_request wanted = { request->pod, request->detail, request->cause, run };
    describe_amounts(framework, cluster, refusal, &wanted, &out->amounts);

    struct question question = { .pod = request->pod,
                                 .profile = diagnosing.profile_ref.profile_index,
                                 .scan_start = request->scan_start,
                                 .sample_percent = setting_or(settings, SET_PERCENTAGE_OF_NODES, -1) };
    struct decision decision;
    decide(framework, &question, true, &decision);
    add_scores(&diagnosing, &decision, row_of);
    out->nominated = decision.node != NONE && decision.node == pod->nominated;
    if (decision.refusal) {
        struct preemption preemption = { 0 };
        preempt(framework, &question, &(struct preemption_options){ .now = now }, &preemption);
        refusal_message(framework, &preemption, &out->message);
        preemption_release(&preemption);
    }
    vec_sort_with(out->nodes, by_merit, request);
    free(row_of);
    return true;
}

bool diagnose_nodes(struct stored_cluster *stored, const struct node_diagnosis_request *request,
                    struct node_diagnosis *out)
{
    stored_cluster_seek(stored, request->time);
    stored_cluster_seek_turn(stored, request->pod);
    stored_cluster_load_extender_answers(stored, request->pod);
    return diagnose_in_cluster(&stored->rebuilt, stored->run, &stored->settings,
                               stored->origin + request->time, request, out) &&
           !stored->run->failed;
}

void node_diagnosis_release(struct node_diagnosis *diagnosis)
{
    EACH (finding, diagnosis->nodes)
        text_release(&finding->reasons);
    vec_release(diagnosis->nodes);
    vec_release(diagnosis->scorers);
    text_release(&diagnosis->message);
    text_release(&diagnosis->amounts);
}
