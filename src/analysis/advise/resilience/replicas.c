/* replicas.c - services whose ready replicas are all on one node, or all in one zone */
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "base/hash.h"
#include "input/objects/stored_template.h"

/* A replay may gather or part the replicas by luck.  So a fault must show, and a cure must work, on each of
 * this many seeds. */
enum { SEEDS = 3 };

static bool shares_node(const struct service *service)
{
    return service->ready > 1 && service->on_one_node == service->ready && service->may_use_other_node;
}

static bool shares_zone(const struct service *service)
{
    return service->ready > 1 && service->in_one_zone == service->ready && service->may_use_other_zone;
}

static void add_rule(json_t *rules, const struct catalog *catalog, const struct service *service,
                     json_t *selector, sym key)
{
    EACH (rule, service->shape->spread)
        if (rule->topology == key)
            return;
    json_t *rule = json_pack("{sssisssO}", "topologyKey", catalog_text(catalog, key), "maxSkew", 1,
                             "whenUnsatisfiable", "ScheduleAnyway", "labelSelector", selector);
    /* Without this, the old pods count during a rollout, and the new ones gather where those are not. */
    if (service->workload->kind == KIND_DEPLOYMENT)
        json_object_set_new(rule, "matchLabelKeys", json_pack("[s]", "pod-template-hash"));
    json_array_append_new(rules, rule);
}

/* A pod with a spread rule of its own loses the scheduler's two default ones, so it needs both. */
static void add_cures(struct observation *observation, struct findings *findings, const struct trace *trace,
                      const struct service *service, bool has_zones)
{
    const struct catalog *catalog = &trace->catalog;
    json_t *patch = observation_patch(observation, findings, catalog, service->write);
    if (!patch)
        return;
    json_t *body = json_loads(catalog_text(catalog, service->write->body), 0, NULL);
    json_t *selector = json_object_get(json_object_get(body, "spec"), "selector");
    json_t *rules = json_array();
    if (selector)
        add_rule(rules, catalog, service, selector, catalog->hostname_key);
    if (selector && has_zones)
        add_rule(rules, catalog, service, selector, catalog->zone_key);
    json_decref(body);
    if (json_array_size(rules))
        patch_set(patch, "spec.template.spec.topologySpreadConstraints", json_incref(rules));
    else
        patch_set(patch, "spec.template.metadata.annotations",
                  json_pack("{ss}", RESTARTED_AT, timestamp_text(trace->origin + trace->end).text));
    observation_add_rollout(
        observation, findings,
        (struct cure){
            patch,
            json_array_size(rules) ? "adds spread rules with ScheduleAnyway, which never keep a pod Pending"
                                   : "restarts it, so that its own spread rules act again",
            findings_text(findings, "%s restarts its pods once, and they may keep more nodes in use.",
                          service->subject) });
    json_decref(rules);
    if (service->shape->pvcs.len)
        observation->hint = "Its volumes may hold it there.";
}

static struct observation observe(struct findings *findings, const struct service_counts *counts,
                                  const struct service *service)
{
    bool by_node = shares_node(service);
    bool by_zone = service->may_use_other_zone;
    return (struct observation){
        .subject = service->subject,
        .kind = service->workload->kind,
        .is_faulty = by_node || shares_zone(service),
        .fault = findings_text(
            findings, "All %s ready pods of %s are %s %s, so its loss takes the whole service down.",
            count_text(service->ready).text, service->subject, by_node ? "on the node" : "in the zone",
            by_node ? service->node : service->zone),
        .count = service->ready - (by_zone ? service->in_one_zone : service->on_one_node),
        .of = service->ready,
        .waiting = service->waiting,
        /* A node is lost far more often than a zone. */
        .share = (by_node ? 4.0 : 1.0) * service->ready / (double)MAX(counts->pods, 1),
        .proof = { .command = "survive",
                   .flags = by_zone ? "--each zone --verbose" : "--each node --verbose" },
    };
}

static void say_what_was_seen(struct findings *findings, const struct service_counts *counts)
{
    int64_t several = 0;
    int64_t single = 0;
    EACH (service, counts->services) {
        several += service->ready > 1;
        single += service->ready == 1;
        if (service->ready == 0 && service->waiting == 0)
            findings_gap(findings, GAP_CANNOT_TELL, service->subject,
                         "%s has pods on nodes, but none is ready, so podsim cannot judge its outages. Find "
                         "out why they are not.",
                         service->subject);
    }
    findings_looked_at(findings, "where the pods of %s are%s", counted((double)several, "service").text,
                       single ? findings_text(findings, "; not the %s with a single ready pod",
                                              count_text((double)single).text)
                              : "");
}

static void take_seed(struct survey *survey, struct map *index_of, struct observation observation,
                      bool is_patched)
{
    uint64_t key = hash_mix(observation.kind, hash_text(observation.subject));
    if (map_index(index_of, key) == NONE) {
        map_set_index(index_of, key, survey->observations.len);
        vec_push(survey->observations, observation);
        return;
    }
    struct observation *known = vec_address(survey->observations, map_index(index_of, key));
    known->is_faulty =
        is_patched ? known->is_faulty || observation.is_faulty : known->is_faulty && observation.is_faulty;
    known->waiting = MAX(known->waiting, observation.waiting);
}

static int examine_replicas(struct adviser *adviser, const char *patch, struct survey *survey)
{
    struct findings *findings = adviser->findings;
    struct advice_trial trial = { 0 };
    struct map index_of = { 0 };
    int status = trial_prepare(&trial, adviser, &(struct remedy){ .patch = patch }, NULL);
    for (uint64_t turn = 0; status == 0 && turn < SEEDS && (patch || turn == 0 || survey_has_fault(survey));
         turn++) {
        struct service_counts counts;
        bool is_first = !patch && turn == 0;
        status = services_count(&counts, &trial, adviser, adviser->request->seed + turn);
        EACH (service, counts.services) {
            struct observation observation = observe(findings, &counts, service);
            if (observation.is_faulty && is_first)
                add_cures(&observation, findings, trial.trace, service, counts.zones > 1);
            observation.is_faulty |= patch && service->ready < 2;
            take_seed(survey, &index_of, observation, patch);
        }
        if (status == 0 && is_first)
            say_what_was_seen(findings, &counts);
        vec_release(counts.services);
    }
    map_release(&index_of);
    trial_release(&trial);
    return status;
}

static int check_replicas(struct adviser *adviser)
{
    static const struct fault_finder finder = { .run = examine_replicas,
                                                .measure = "ready pods left by the worst loss",
                                                .risk = RISK_PASSING,
                                                .title = { "Spread the replicas of ", "" },
                                                .noun = "services" };
    if (trace_has_services(adviser->request->trace))
        find_cures(adviser, &finder);
    else
        findings_looked_at(adviser->findings, NO_SERVICES);
    return 0;
}

const struct check replicas_check = { "replicas", check_replicas };
