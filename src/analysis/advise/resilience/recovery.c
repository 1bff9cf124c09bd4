/* recovery.c - services that never recover from a loss of nodes, and spread rules that are the cause */
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "analysis/size/waiting_pods.h"
#include "analysis/survive/outage.h"
#include "policy/common/node_loss.h"

/* Each node is a replay of its own. */
enum { MOST_NODES_LOST_IN_TURN = 200 };

struct outages {
    struct adviser *adviser;
    struct advice_trial trial;
    struct service_counts counts;
    struct survey *survey; /* has an observation for each service, in the same order */
    struct map index_of;   /* by name_key */
    bool is_patched;
    int64_t stateful;
};

/* The patch of each hard rule, which is known by its topologyKey.  This takes over `changes`. */
static json_t *with_hard_rules(const json_t *base, const struct catalog *catalog, const struct shape *shape,
                               json_t *changes)
{
    json_t *patch = json_deep_copy(base);
    json_t *rules = json_array();
    EACH (rule, shape->spread) {
        if (!rule->hard)
            continue;
        json_t *changed = json_pack("{ss}", "topologyKey", catalog_text(catalog, rule->topology));
        json_object_update(changed, changes);
        if (rule->min_domains > 1)
            json_object_set_new(changed, "minDomains", json_null());
        json_array_append_new(rules, changed);
    }
    json_decref(changes);
    patch_set(patch, "spec.template.spec.topologySpreadConstraints", rules);
    return patch;
}

static void add_cures(struct outages *outages, struct observation *observation, const struct service *service)
{
    struct findings *findings = outages->adviser->findings;
    const struct catalog *catalog = &outages->trial.trace->catalog;
    bool has_hard_rule = false;
    bool has_min_domains = false;
    EACH (rule, service->shape->spread) {
        has_hard_rule |= rule->hard;
        has_min_domains |= rule->hard && rule->min_domains > 1;
    }
    json_t *base = has_hard_rule ? observation_patch(observation, findings, catalog, service->write) : NULL;
    if (!base)
        return;
    const char *also = has_min_domains ? ", and removes minDomains" : "";
    const char *drawback = findings_text(
        findings,
        "%s restarts its pods once. After an outage they stay unevenly spread until its next rollout.",
        service->subject);
    observation_add_rollout(
        observation, findings,
        (struct cure){
            with_hard_rules(base, catalog, service->shape, json_pack("{ss}", "nodeTaintsPolicy", "Honor")),
            findings_text(findings, "sets nodeTaintsPolicy to Honor, so that lost nodes do not count%s",
                          also),
            drawback });
    observation_add_rollout(
        observation, findings,
        (struct cure){ with_hard_rules(base, catalog, service->shape,
                                       json_pack("{ss}", "whenUnsatisfiable", "ScheduleAnyway")),
                       findings_text(findings, "makes the rule a preference, with ScheduleAnyway%s", also),
                       drawback });
    json_decref(base);
}

/* A StatefulSet is made to do without a member until its node or its volume is back. */
static bool waits_by_design(const struct service *service, const struct hit_workload *hit)
{
    return service->workload->kind == KIND_STATEFUL_SET && hit->ready_at_end > 0 &&
           (hit->awaits_node_deletion || service->shape->pvcs.len);
}

static void take_hit(struct outages *outages, const char *each, const struct outage_case *outage,
                     const struct hit_workload *hit)
{
    struct findings *findings = outages->adviser->findings;
    uint32_t index = map_index(&outages->index_of, name_key(hit->kind, hit->namespace, hit->name));
    if (index == NONE)
        return;
    const struct service *service = vec_address(outages->counts.services, index);
    struct observation *observation = vec_address(outages->survey->observations, index);
    if (hit->recovery != NEVER || waits_by_design(service, hit)) {
        outages->stateful += hit->recovery == NEVER;
        if (!observation->is_faulty) {
            observation->count =
                observation->of ? MIN(observation->count, hit->ready_at_end) : hit->ready_at_end;
            observation->of = hit->desired;
        }
        return;
    }
    if (observation->is_faulty && hit->ready_at_end >= observation->count)
        return;
    observation->is_faulty = true;
    observation->has_other_cause = !starts_with(hit->cause, SPREAD_RULE_CAUSE);
    observation->count = hit->ready_at_end;
    observation->of = hit->desired;
    observation->share = (double)(hit->ready_before - hit->ready_at_end) / (double)outages->counts.pods;
    observation->proof =
        (struct proof){ .command = "survive",
                        .flags = findings_text(findings, "--each %s", findings_shell_word(findings, each)) };
    const char *end = hit->ready_at_end ? findings_text(findings, "stays at %s of its %s ready pods",
                                                        count_text(hit->ready_at_end).text,
                                                        count_text(hit->ready_before).text)
                                        : "stays down";
    observation->fault = findings_text(findings, "If %s is lost, %s %s%s%s.", outage->lost, service->subject,
                                       end, *hit->cause ? ": " : "", hit->cause);
}

static int lose_each(struct outages *outages, const char *each)
{
    const struct advice_request *request = outages->adviser->request;
    struct survival survival;
    int status = survival_find(
        &(struct survival_request){
            .trace = outages->trial.trace,
            .policy = outages->trial.policy,
            .each = each,
            .at = outages->counts.time,
            .options = { .seed = request->seed, .until = NEVER, .progress = request->progress },
            .processes = request->threads },
        &survival, request->err);
    for (size_t i = 0; status == 0 && i < survival.cases.len; i++)
        EACH (hit, survival.cases.at[i].workloads)
            take_hit(outages, each, &survival.cases.at[i], hit);
    outages->adviser->findings->replays += survival.cases.len;
    survival_release(&survival);
    return status;
}

/* The number of values that a label has among the nodes. */
static size_t count_domains(const struct trace *trace, sym key)
{
    struct map values = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE && labels_get(version->object->labels, key) != NONE)
            map_set(&values, labels_get(version->object->labels, key), 1);
    size_t count = values.count;
    map_release(&values);
    return count;
}

/* Lose each zone, and each domain of a hard rule.  The loss of a zone is also a loss of nodes, so single
 * nodes are lost only if there is no second zone. */
static int lose_domains(struct outages *outages, struct text *lost)
{
    const struct trace *trace = outages->trial.trace;
    const struct catalog *catalog = &trace->catalog;
    bool has_zones = outages->counts.zones > 1;
    index_vec keys = { 0 };
    if (has_zones)
        vec_push(keys, catalog->zone_key);
    else if (outages->counts.nodes <= MOST_NODES_LOST_IN_TURN)
        vec_push(keys, catalog->hostname_key);
    EACH (service, outages->counts.services)
        EACH (rule, service->shape->spread)
            if (rule->hard && !index_vec_has(&keys, rule->topology) &&
                !(has_zones && rule->topology == catalog->hostname_key))
                vec_push(keys, rule->topology);
    int status = 0;
    for (size_t i = 0; i < keys.len && status == 0; i++) {
        const char *each = keys.at[i] == catalog->zone_key       ? "zone"
                           : keys.at[i] == catalog->hostname_key ? "node"
                                                                 : catalog_text(catalog, keys.at[i]);
        size_t domains =
            keys.at[i] == catalog->hostname_key ? outages->counts.nodes : count_domains(trace, keys.at[i]);
        if (domains > MOST_NODES_LOST_IN_TURN && !outages->is_patched)
            findings_gap(outages->adviser->findings, GAP_CANNOT_TELL, NULL,
                         "A spread rule may stop recovery, but %s cases are too many to try here. Run "
                         "`podsim survive --each %s`.",
                         count_text((double)domains).text,
                         findings_shell_word(outages->adviser->findings, each));
        if (domains < 2 || domains > MOST_NODES_LOST_IN_TURN)
            continue;
        text_format(lost, "%seach %s", lost->len ? " and " : "", each);
        status = lose_each(outages, each);
    }
    vec_release(keys);
    return status;
}

static void list_services(struct outages *outages)
{
    EACH (service, outages->counts.services) {
        const struct workload *workload = service->workload;
        map_set_index(&outages->index_of, name_key(workload->kind_name, workload->namespace, workload->name),
                      outages->survey->observations.len);
        vec_push(outages->survey->observations, (struct observation){ .subject = service->subject,
                                                                      .kind = workload->kind,
                                                                      .waiting = service->waiting });
    }
}

static void conclude(struct outages *outages, const char *lost)
{
    struct findings *findings = outages->adviser->findings;
    bool lacks_autoscaler = node_autoscaler_is_missing(outages->adviser);
    for (size_t i = 0; i < outages->counts.services.len; i++) {
        struct observation *observation = &outages->survey->observations.at[i];
        const struct service *service = &outages->counts.services.at[i];
        if (observation->is_faulty && lacks_autoscaler && service->shape->pvcs.len == 0) {
            observation->is_in_doubt = true;
            observation->hint = MISSING_AUTOSCALER;
        }
        if (observation->is_faulty)
            add_cures(outages, observation, service);
    }
    if (!*lost)
        findings_looked_at(findings, "nothing, %s",
                           outages->counts.services.len == 0 ? "as no service has pods"
                           : outages->counts.nodes < 2
                               ? "as there is no second node"
                               : "with one zone and so many nodes; `podsim survive` loses each");
    else
        findings_looked_at(findings, "%s, after the loss of %s%s",
                           counted((double)outages->counts.services.len, "service").text, lost,
                           outages->stateful ? "; a StatefulSet may lack a member" : "");
}

static int examine_recovery(struct adviser *adviser, const char *patch, struct survey *survey)
{
    struct outages outages = { .adviser = adviser, .survey = survey, .is_patched = patch };
    struct text lost = { 0 };
    int status = trial_prepare(&outages.trial, adviser, &(struct remedy){ .patch = patch }, NULL) ||
                         services_count(&outages.counts, &outages.trial, adviser, adviser->request->seed)
                     ? -1
                     : 0;
    list_services(&outages);
    if (status == 0 && outages.counts.services.len)
        status = lose_domains(&outages, &lost);
    if (status == 0 && !patch)
        conclude(&outages, text_string(&lost));
    text_release(&lost);
    map_release(&outages.index_of);
    vec_release(outages.counts.services);
    trial_release(&outages.trial);
    return status;
}

static int check_recovery(struct adviser *adviser)
{
    static const struct fault_finder finder = { .run = examine_recovery,
                                                .measure = "ready pods in the end, after the worst loss",
                                                .risk = RISK_LASTING,
                                                .title = { "Let ", " recover from an outage" },
                                                .noun = "services" };
    if (trace_has_services(adviser->request->trace))
        find_cures(adviser, &finder);
    else
        findings_looked_at(adviser->findings, NO_SERVICES);
    return 0;
}

const struct check recovery_check = { "recovery", check_recovery };
