/* loops.c - a descheduler that evicts the same pods again and again, and the mildest edit that stops it */
#include "analysis/advise/cluster_facts.h"
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/scheduler/search.h"
#include "analysis/advise/trial.h"
#include "results/metrics/disruption.h"

/* A pod that is moved twice may well stay then. */
enum { EVICTIONS_OF_A_LOOP = 3, THRESHOLD_STEP = 10 };

struct loops {
    int64_t evictions;            /* in the whole run, by any descheduler */
    int64_t pods, longest;        /* that loop, and the evictions of the worst */
    int64_t unplaced;             /* at the end */
    const char *subject;          /* the worst pod's workload */
    const char *cause;            /* the plugin that evicts it */
    json_t *plugins, *namespaces; /* of all the loops, as sets */
};

static struct loops loops_of(struct findings *findings, const struct run *run)
{
    struct loops loops = { .plugins = json_object(), .namespaces = json_object() };
    struct disruption disruption = disruption_of(run);
    struct map chains = { 0 };
    const struct run_pod *worst = NULL;
    EACH (eviction, disruption.evictions) {
        const struct run_pod *pod = &run->pods.at[eviction->pod];
        loops.evictions += pod->removal == REMOVAL_EVICTION;
        if (!eviction->loops || eviction->by_autoscaler || eviction->step < EVICTIONS_OF_A_LOOP)
            continue;
        map_set(&chains, eviction->chain, 1);
        json_object_set_new(loops.plugins, run_eviction_cause(pod), json_true());
        json_object_set_new(loops.namespaces, catalog_text(run->catalog, pod->namespace), json_true());
        worst = eviction->step > loops.longest ? pod : worst;
        loops.longest = MAX(loops.longest, eviction->step);
    }
    EACH (pod, run->pods)
        loops.unplaced += pod->outcome == OUTCOME_PENDING && pod->created < run->end - MINUTE;
    if (worst) {
        sym name = pod_owner_name(run, worst);
        loops.subject =
            findings_text(findings, "%s", catalog_full_name(run->catalog, worst->namespace, name).text);
        loops.cause = findings_text(findings, "%s", run_eviction_cause(worst));
    }
    loops.pods = (int64_t)chains.count;
    map_release(&chains);
    disruption_release(&disruption);
    return loops;
}

static void loops_release(struct loops *loops)
{
    json_decref(loops->plugins);
    json_decref(loops->namespaces);
}

/* One try at a cure.  An edit changes the entry of a looping plugin, and says what it did. */
struct edit {
    const struct loops *loops;
    int points; /* for raise_thresholds */
    json_t *profile;
    const char *plugin;
    struct text *change;
};

static void require_node_fit(const struct edit *edit)
{
    json_t *args = plugin_args_made(edit->profile, "DefaultEvictor");
    if (json_is_true(json_object_get(args, "nodeFit")))
        return;
    json_object_set_new(args, "nodeFit", json_true());
    text_format(edit->change, " The change sets DefaultEvictor's nodeFit to true.");
}

static void raise_thresholds(const struct edit *edit)
{
    const char *key = same(edit->plugin, "LowNodeLoad") ? "highThresholds" : "targetThresholds";
    json_t *percentages = json_object_get(plugin_args_made(edit->profile, edit->plugin), key);
    struct text values = { 0 };
    bool has_effect = true;
    for (void *at = json_object_iter(percentages); at; at = json_object_iter_next(percentages, at)) {
        json_int_t percent = llround(json_number_value(json_object_iter_value(at))) + edit->points;
        has_effect &= percent < 100;
        json_object_iter_set_new(percentages, at, json_integer(percent));
        text_format(&values, "%s%s: %lld", values.len ? ", " : "", json_object_iter_key(at), percent);
    }
    if (values.len && has_effect)
        text_format(edit->change, " The change raises the %s of %s to {%s}.", key, edit->plugin, values.at);
    text_release(&values);
}

static void exclude_namespaces(const struct edit *edit)
{
    bool by_utilization = is_one_of(edit->plugin, "LowNodeUtilization HighNodeUtilization LowNodeLoad");
    json_t *excluded =
        member_made_at(plugin_args_made(edit->profile, edit->plugin),
                       by_utilization ? "evictableNamespaces.exclude" : "namespaces.exclude", json_array);
    json_t *namespaces = edit->loops->namespaces;
    text_format(edit->change, " The change makes %s leave out the namespace%s", edit->plugin,
                json_object_size(namespaces) == 1 ? "" : "s");
    for (void *at = json_object_iter(namespaces); at; at = json_object_iter_next(namespaces, at)) {
        json_array_append_new(excluded, json_string(json_object_iter_key(at)));
        text_format(edit->change, " %s%s", json_object_iter_key(at),
                    json_object_iter_next(namespaces, at) ? "," : ".");
    }
}

static const char *const enabled_lists[] = { "plugins.balance.enabled", "plugins.deschedule.enabled" };

/* Koordinator lists plugins as objects. */
static const char *plugin_name(const json_t *entry)
{
    return json_is_string(entry) ? json_string_value(entry) : member_text(entry, "name");
}

static void disable_plugin(const struct edit *edit)
{
    for (size_t list = 0; list < ARRAY_LEN(enabled_lists); list++) {
        json_t *enabled = member_at(edit->profile, enabled_lists[list]);
        for (size_t i = json_array_size(enabled); i-- > 0;)
            if (same(plugin_name(json_array_get(enabled, i)), edit->plugin))
                json_array_remove(enabled, i);
    }
    text_format(edit->change, " The change turns %s off.", edit->plugin);
}

static const struct loop_cure {
    void (*apply)(const struct edit *edit); /* NULL for pack_nodes */
    int points;
    const char *drawback;
} cures[] = {
    { require_node_fit, 0, "A pod that fits on no other node is no longer evicted." },
    { NULL, 0, "Pods gather on fewer nodes, so the loss of one node hits more of them." },
    { raise_thresholds, THRESHOLD_STEP, "Nodes may get fuller before pods are moved off them." },
    { raise_thresholds, 2 * THRESHOLD_STEP, "Nodes may get fuller before pods are moved off them." },
    { raise_thresholds, 4 * THRESHOLD_STEP, "Nodes may get much fuller before pods are moved off them." },
    { exclude_namespaces, 0, "The plugin no longer moves any pod there." },
    { disable_plugin, 0, "The plugin no longer moves any pod." },
};

static bool is_enabled(const json_t *profile, const char *plugin)
{
    for (size_t list = 0; list < ARRAY_LEN(enabled_lists); list++) {
        const json_t *enabled = member_at(profile, enabled_lists[list]);
        for (size_t i = 0; i < json_array_size(enabled); i++)
            if (same(plugin_name(json_array_get(enabled, i)), plugin))
                return true;
    }
    return false;
}

static void edit_descheduler(const json_t *document, const struct loop_cure *cure, const struct loops *loops,
                             struct text *change)
{
    const json_t *profiles = member_at(document, "profiles");
    if (cure->apply == require_node_fit && !same(member_text(document, "kind"), "DeschedulerPolicy"))
        return;
    for (size_t i = 0; i < json_array_size(profiles); i++)
        for (void *at = json_object_iter(loops->plugins); at; at = json_object_iter_next(loops->plugins, at))
            if (is_enabled(json_array_get(profiles, i), json_object_iter_key(at)))
                cure->apply(&(struct edit){ loops, cure->points, json_array_get(profiles, i),
                                            json_object_iter_key(at), change });
}

/* These plugins empty nodes, which a scheduler that prefers empty nodes fills again. */
static void pack_nodes(json_t *configuration, const struct loops *loops, struct text *change)
{
    if (!json_object_get(loops->plugins, "HighNodeUtilization") &&
        !json_object_get(loops->plugins, "CustomPriority"))
        return;
    for (size_t i = 0; i < profile_count(configuration); i++)
        profile_pack(profile_made(configuration, i));
    text_format(change, " The change makes kube-scheduler prefer the fullest nodes, with MostAllocated.");
}

/* Return false if the cure has nothing to edit. */
static bool make_remedy(struct findings *findings, const json_t *policy, const struct loop_cure *cure,
                        const struct loops *loops, struct advice *item)
{
    json_t *edited = json_deep_copy(policy);
    document_list documents = policy_documents_list(edited);
    struct text change = { 0 };
    EACH (document, documents)
        if (cure->apply && is_descheduler_configuration(*document))
            edit_descheduler(*document, cure, loops, &change);
        else if (!cure->apply && is_scheduler_configuration(*document))
            pack_nodes(*document, loops, &change);
    bool is_made = change.len && policy_documents_write(edited, findings, &item->remedy);
    item->text = findings_text(findings, "%s%s", item->text, text_string(&change));
    item->drawback = cure->drawback;
    const char *bundled = policy_documents_edited_bundled(edited);
    item->how = findings_text(
        findings, "%s%s", cure->apply ? HOW_FOR_DESCHEDULER : HOW_FOR_SCHEDULER,
        bundled ? " The file is built on a bundled policy; give your own with -p to keep its settings." : "");
    text_release(&change);
    vec_release(documents);
    json_decref(edited);
    return is_made;
}

/* The run lasts as long as the baseline, so that a loop has the same time to show. */
static bool is_confirmed(struct adviser *adviser, const struct loops *before, struct advice *item)
{
    struct findings *findings = adviser->findings;
    struct advice_trial trial = { 0 };
    bool works = !trial_prepare(&trial, adviser, &item->remedy, NULL) &&
                 !trial_run(&trial, adviser, adviser->baseline->end);
    if (works) {
        struct loops after = loops_of(findings, trial.run);
        works = after.pods == 0 && after.unplaced <= before->unplaced;
        item->effects[0] =
            (struct effect){ "pods in a loop",
                             findings_text(findings, "%s", count_text((double)before->pods).text),
                             findings_text(findings, "%s", count_text((double)after.pods).text) };
        item->effects[1] =
            (struct effect){ findings_text(findings, "evictions in %s",
                                           duration_text(adviser->baseline->end).text),
                             findings_text(findings, "%s", count_text((double)before->evictions).text),
                             findings_text(findings, "%s", count_text((double)after.evictions).text) };
        loops_release(&after);
    }
    trial_release(&trial);
    return works;
}

static void cure_loops(struct adviser *adviser, const json_t *policy, const struct loops *loops)
{
    struct findings *findings = adviser->findings;
    const char *fault = findings_text(
        findings,
        "The descheduler's %s evicts a pod of %s %s times in %s, and each replacement is evicted in turn.",
        loops->cause, loops->subject, count_text((double)loops->longest).text,
        duration_text(adviser->baseline->end).text);
    int64_t original_pods = 0;
    EACH (pod, adviser->baseline->pods)
        original_pods += pod->replaces == NONE;
    for (size_t i = 0; i < ARRAY_LEN(cures); i++) {
        struct advice item = {
            .subject = loops->subject,
            .title = findings_text(findings, "End the descheduler's loop on %s", loops->subject),
            .text = fault,
            .value = value_of_risk(RISK_PRESENT, (double)loops->pods / (double)original_pods),
            .proof = { .command = "replay",
                       .flags = findings_text(findings, "--until %llds",
                                              (long long)(adviser->baseline->end / SECOND)) },
        };
        if (make_remedy(findings, policy, &cures[i], loops, &item) && is_confirmed(adviser, loops, &item)) {
            findings_advise(findings, item);
            return;
        }
    }
    findings_gap(findings, GAP_NO_REMEDY, loops->subject,
                 "%s No edit of its policy that podsim tried ends that.", fault);
}

static bool trace_runs_descheduler(const struct trace *trace)
{
    EACH (workload, trace->demand.workloads)
        if (strstr(catalog_text(&trace->catalog, workload->name), "descheduler"))
            return true;
    return false;
}

static int check_loops(struct adviser *adviser)
{
    struct findings *findings = adviser->findings;
    json_t *policy = documents_of_request(adviser->request);
    if (!policy)
        return -1;
    struct loops loops = loops_of(findings, adviser->baseline);
    bool has_descheduler = loops.pods || policy_documents_has(policy, is_descheduler_configuration);
    if (has_descheduler)
        findings_looked_at(findings, "%s in %s", counted((double)loops.evictions, "eviction").text,
                           duration_text(adviser->baseline->end).text);
    else
        findings_looked_at(findings, "nothing, as the policy has no descheduler");
    if (!has_descheduler && trace_runs_descheduler(adviser->request->trace))
        findings_gap(
            findings, GAP_CANNOT_TELL, NULL,
            "The cluster runs a descheduler, which may evict pods in a loop. Give its policy with -p.");
    if (loops.pods)
        cure_loops(adviser, policy, &loops);
    loops_release(&loops);
    json_decref(policy);
    return 0;
}

const struct check loops_check = { "loops", check_loops };
