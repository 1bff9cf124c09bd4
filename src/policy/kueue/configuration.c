/* configuration.c - Kueue as a component of a policy, and the reading of its Configuration */
#include <math.h>

#include "policy/component/policy.h"
#include "policy/kueue/controller.h"
#include "policy/kueue/kueue.h"
#include "policy/queues/batch_systems.h"

#define API_GROUP "config.kueue.x-k8s.io/"

/* clang-format off */
static const struct field requeuing_fields[] = {
    TEXT("timestamp"), INTEGER("backoffLimitCount"), INTEGER("backoffBaseSeconds"), INTEGER("backoffMaxSeconds"), DROP(""),
};

static const struct field usage_fields[] = {
    TEXT("usageHalfLifeTime"), TEXT("usageSamplingInterval"), MAP("resourceWeights"), DROP(""),
};
static const struct field configuration_fields[] = {
    TEXT("apiVersion"), TEXT("kind"), TEXT("namespace"), FLAG("manageJobsWithoutQueueName"),
    OBJECT("managedJobsNamespaceSelector", selector_fields),
    OBJECT("waitForPodsReady", FIELDS(FLAG("enable"), TEXT("timeout"), TEXT("recoveryTimeout"), FLAG("blockAdmission"),
                                      OBJECT("requeuingStrategy", requeuing_fields), DROP(""))),
    OBJECT("clientConnection", FIELDS(TEXT("qps"), INTEGER("burst"), DROP(""))),
    OBJECT("resources", FIELDS(TEXTS("excludeResourcePrefixes"), TEXT("quotaCheckStrategy"), DROP(""))),
    OBJECT("fairSharing", FIELDS(FLAG("enable"), TEXTS("preemptionStrategies"), DROP(""))),
    OBJECT("admissionFairSharing", usage_fields),
    OBJECT("featureGates", FIELDS(FLAG("DisableWaitForPodsReady"), DROP("*"))),
    DROP("metadata health metrics webhook leaderElection controller pprofBindAddress tls integrations multiKueue "
         "internalCertManagement queueVisibility visibilityServer objectRetentionPolicies"),
};
/* clang-format on */

const struct setting_type kueue_requeue_period = {
    .key = "kueue.requeuePeriod",
    .unit = SETTING_DURATION,
    .fallback = SECOND,
    .most = LONGEST,
    .help = "how long after quota is freed Kueue retries the jobs that it has set aside",
};
const struct setting_type kueue_job_status_delay = {
    .key = "kueue.jobStatusDelay",
    .unit = SETTING_DURATION,
    .fallback = SECOND,
    .most = LONGEST,
    .help = "how long after a Job's pod finishes Kueue frees its quota",
};
const struct setting_type kueue_admission_check_delay = {
    .key = "kueue.admissionCheckDelay",
    .unit = SETTING_DURATION,
    .most = LONGEST,
    .help = "how long a ClusterQueue's admission checks take",
};

void note_unmodelled_for_kueue(const struct component_reading *reading, const char *word, const char *name,
                               const char *text)
{
    struct text example = { 0 };
    text_format(&example, "%s%s%s", word, *name ? " " : "", name);
    notes_add(&reading->policy->notes, NOTE_UNMODELLED_FIELD, 1, text_string(&example), text);
    text_release(&example);
}

static void note_unknown_field(const struct component_reading *reading, const char *what, const char *field,
                               const char *example)
{
    struct text note = { 0 };
    text_format(&note, "%s have the field %s, which is not modelled and is ignored", what, field);
    note_unmodelled_for_kueue(reading, field, example, text_string(&note));
    text_release(&note);
}

static void count_unknown_fields(const struct component_reading *reading, struct value value,
                                 const struct field *fields, const char *what, const char *example)
{
    EACH_CHILD (member, value) {
        const struct field *field = fields;
        while (field->type != FIELD_END && !same(field->name, member.key))
            field++;
        if (field->type == FIELD_OBJECT)
            count_unknown_fields(reading, member.value, field->fields, what, example);
        EACH_CHILD (item, field->type == FIELD_OBJECTS ? member.value : (struct value){ 0 })
            count_unknown_fields(reading, item.value, field->fields, what, example);
        bool is_container =
            value_type(member.value) == VALUE_LIST || value_type(member.value) == VALUE_OBJECT;
        bool is_empty = is_container ? value_length(member.value) == 0 : !value_exists(member.value);
        if (field->type == FIELD_END && !is_empty && !same(field->name, "*") &&
            !is_one_of(member.key, field->name))
            note_unknown_field(reading, what, member.key, example);
    }
}

struct value decode_leniently(const struct component_reading *reading, struct value value,
                              const struct field *fields, const char *what, const char *example)
{
    struct decoder *decoder = reading->decoder;
    struct field whole = OBJECT("", fields);
    struct notes unknown = { 0 };
    uint64_t digest = 0;
    decoder->failed = decoder->failed || field_filter_check(value, &whole, &digest, &unknown, decoder->err);
    notes_release(&unknown);
    if (decoder->failed || !value_exists(value))
        return (struct value){ 0 };
    count_unknown_fields(reading, value, fields, what, example);
    return decode_json(decoder, decode_intern(decoder, field_filter_copy(value, &whole)));
}

static bool recognises(struct value document)
{
    return starts_with(text_at(document, "apiVersion"), API_GROUP);
}

static bool flag_or(struct value flag, bool fallback)
{
    return value_exists(flag) ? value_flag(flag) : fallback;
}

static bool is_first_version(struct value document)
{
    return same(text_at(document, "apiVersion"), API_GROUP "v1beta1");
}

static usec read_duration(struct decoder *decoder, struct value document, const char *path, usec fallback)
{
    struct error err;
    usec duration = fallback;
    if (*text_at(document, path) && duration_parse(text_at(document, path), &duration, &err))
        decode_fail(decoder, text_at(document, path), "%s: %s", path, err.message);
    return duration;
}

/* v1beta1 has defaults of its own: the feature needs `enable`, and then blocks admission. */
static struct readiness read_readiness(struct decoder *decoder, struct value document)
{
    struct value section = value_at(document, "waitForPodsReady");
    struct value requeuing = value_at(section, "requeuingStrategy");
    bool is_old = is_first_version(document);
    struct readiness readiness = { .timeout =
                                       read_duration(decoder, document, "waitForPodsReady.timeout", 0) };
    if (readiness.timeout == 0)
        readiness.timeout = is_old ? 5 * MINUTE : 30 * MINUTE;
    readiness.recovery_timeout =
        read_duration(decoder, document, "waitForPodsReady.recoveryTimeout", readiness.timeout);
    readiness.enabled = flag_or(value_at(section, "enable"), !is_old) &&
                        !value_flag(value_at(document, "featureGates.DisableWaitForPodsReady"));
    readiness.blocks_admission = readiness.enabled && flag_or(value_at(section, "blockAdmission"), is_old);
    readiness.keeps_place = decode_choice(decoder, requeuing, "timestamp", "Eviction Creation", 0);
    readiness.first_backoff = decode_seconds(decoder, requeuing, "backoffBaseSeconds", MINUTE);
    readiness.longest_backoff = decode_seconds(decoder, requeuing, "backoffMaxSeconds", HOUR);
    readiness.most_requeues = value_exists(value_at(requeuing, "backoffLimitCount"))
                                  ? decode_integer(decoder, requeuing, "backoffLimitCount", 0, 0, INT32_MAX)
                                  : -1;
    return readiness;
}

static void read_client(struct decoder *decoder, struct kueue_setup *setup, struct value document)
{
    const char *qps = text_at(document, "clientConnection.qps");
    setup->burst = decode_integer(decoder, document, "clientConnection.burst", 500, 1, INT32_MAX);
    setup->qps = 300;
    if (*qps && (!parse_real(qps, &setup->qps) || (setup->qps >= 0 && setup->qps < 1e-3)))
        decode_fail(decoder, "qps", "clientConnection.qps is \"%s\"; write a number above 0", qps);
    if (setup->qps < 0) /* in client-go, a negative qps means no limit */
        setup->qps = 1e9;
}

static struct fair_sharing read_fair_sharing(struct decoder *decoder, struct value document)
{
    struct value section = value_at(document, "fairSharing");
    size_t count = value_length(value_at(section, "preemptionStrategies"));
    struct fair_sharing sharing = {
        .enabled = flag_or(value_at(section, "enable"), !is_first_version(document) && value_exists(section)),
        .has_second_rule = count != 1,
    };
    int position = 0;
    EACH_CHILD (strategy, value_at(section, "preemptionStrategies")) {
        int rule = word_index("LessThanOrEqualToFinalShare LessThanInitialShare", value_text(strategy.value));
        if (rule < 0 || (count > 1 && rule != position++))
            decode_fail(decoder, "preemptionStrategies",
                        "fairSharing.preemptionStrategies is not valid; list LessThanOrEqualToFinalShare, "
                        "LessThanInitialShare, or both in that order");
        else if (count == 1)
            sharing.first_rule = (enum share_rule)rule;
    }
    return sharing;
}

static struct admission_fair_sharing read_usage_rules(struct decoder *decoder, struct value document)
{
    struct value section = value_at(document, "admissionFairSharing");
    if (!value_exists(section))
        return (struct admission_fair_sharing){ 0 };
    usec interval = read_duration(decoder, section, "usageSamplingInterval", 0);
    usec half_life = read_duration(decoder, section, "usageHalfLifeTime", 0);
    struct admission_fair_sharing rules = { .interval = interval ? interval : 5 * MINUTE };
    rules.decay = half_life ? pow(0.5, (double)rules.interval / (double)half_life) : 1;
    double weight;
    EACH_CHILD (entry, value_at(section, "resourceWeights"))
        if (!parse_real(value_text(entry.value), &weight) || weight < 0)
            decode_fail(decoder, entry.key, "the resourceWeights of %s is \"%s\"; write a number from 0",
                        entry.key, value_text(entry.value));
    rules.weights =
        decode_intern(decoder, field_filter_copy(section, &(struct field)OBJECT("", usage_fields)));
    return rules;
}

/* Call this once every resource is known.  Kueue weighs CPU in cores. */
static void weigh_resources(struct decoder *decoder, struct admission_fair_sharing *rules)
{
    struct catalog *catalog = decoder->catalog;
    double *weights = ARENA_NEW(&catalog->arena, double, catalog->resources.len);
    struct value stated = value_at(decode_json(decoder, rules->weights), "resourceWeights");
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++) {
        if (!parse_real(value_text(value_get(stated, catalog_resource_name(catalog, resource))),
                        &weights[resource]))
            weights[resource] = 1;
        weights[resource] /= resource == RESOURCE_CPU ? 1000 : 1;
    }
    rules->unit_weights = weights;
}

/* By default Kueue leaves alone kube-system and its own namespace. */
static struct selector read_managed_namespaces(struct decoder *decoder, struct value document)
{
    if (value_exists(value_at(document, "managedJobsNamespaceSelector")))
        return decode_selector(decoder, value_at(document, "managedJobsNamespaceSelector"));
    struct catalog *catalog = decoder->catalog;
    const char *own = text_at(document, "namespace");
    sym *names = ARENA_NEW(&catalog->arena, sym, 2);
    struct requirement *requirement = ARENA_NEW(&catalog->arena, struct requirement, 1);
    names[0] = catalog_intern(catalog, "kube-system");
    names[1] = catalog_intern(catalog, *own ? own : "kueue-system");
    *requirement =
        (struct requirement){ catalog_intern(catalog, NAMESPACE_NAME_LABEL), OP_NOT_IN, { names, 2 }, 0 };
    return (struct selector){ .at = requirement, .len = 1 };
}

static void note_feature_gates(const struct component_reading *reading, struct value gates)
{
    static const char on_by_default[] =
        "AdmissionFairSharing AdmissionGatedBy ElasticJobsViaWorkloadSlices FairSharingPreemptWithinNominal "
        "FairSharingPrioritizeNonBorrowing FlavorFungibility KueueDRAIntegration MultiKueue PartialAdmission "
        "PrioritySortingWithinCohort QuotaCheckStrategy ReclaimablePods TASFailedNodeReplacement "
        "TASFailedNodeReplacementFailFast TASProfileMixed TopologyAwareScheduling";
    static const char either_way[] = "CustomMetricLabels DisableWaitForPodsReady LocalQueueMetrics "
                                     "MetricsForCohorts SparkApplicationIntegration VisibilityOnDemand";
    EACH_CHILD (gate, gates)
        if (!is_one_of(gate.key, either_way) &&
            !(value_flag(gate.value) && is_one_of(gate.key, on_by_default)))
            notes_count(
                &reading->policy->notes, NOTE_UNMODELLED_FIELD, gate.key,
                "Kueue Configurations set the feature gate %s, which is not modelled and keeps its default",
                gate.key);
}

/* A later Configuration replaces an earlier one, so that -p kueue,mine.yaml works. */
static void *read_configuration(const struct component_reading *reading, void *earlier, struct value original)
{
    struct decoder *decoder = reading->decoder;
    struct kueue_setup *setup = ARENA_NEW(&decoder->catalog->arena, struct kueue_setup, 1);
    (void)earlier;
    decode_choice(decoder, original, "kind", "Configuration", -1);
    decode_choice(decoder, original, "apiVersion", API_GROUP "v1beta1 " API_GROUP "v1beta2", -1);
    note_feature_gates(reading, value_at(original, "featureGates"));
    struct value document =
        decode_leniently(reading, original, configuration_fields, "Kueue Configurations", "");
    setup->readiness = read_readiness(decoder, document);
    setup->fair_sharing = read_fair_sharing(decoder, document);
    setup->admission_fair_sharing = read_usage_rules(decoder, document);
    setup->manages_unlabelled = value_flag(value_at(document, "manageJobsWithoutQueueName"));
    setup->is_bundled = !reading->file;
    setup->managed_namespaces = read_managed_namespaces(decoder, document);
    setup->ignores_undeclared = decode_choice(decoder, document, "resources.quotaCheckStrategy",
                                              "BlockUndeclared IgnoreUndeclared", 0);
    read_client(decoder, setup, document);
    VEC(sym) prefixes = { 0 };
    EACH_CHILD (prefix, value_at(document, "resources.excludeResourcePrefixes"))
        vec_push(prefixes, catalog_intern(decoder->catalog, value_text(prefix.value)));
    arena_keep(&decoder->catalog->arena, setup->excluded_prefixes, prefixes);
    if (!decoder->failed)
        json_array_append_new(reading->resolved,
                              field_filter_copy(document, &(struct field)OBJECT("", configuration_fields)));
    return setup;
}

static void prepare(const struct component_reading *reading, void *state, struct trace *trace)
{
    struct resolved_queues resolved = resolve_queues(reading, trace, DIALECT_KUEUE);
    if (!reading->decoder->failed)
        read_cluster_queues(reading, state, trace, &resolved);
    if (!reading->decoder->failed)
        plan_jobs(reading, state, trace, &resolved);
    if (!reading->decoder->failed)
        read_stop_changes(reading->decoder, state, trace, &resolved);
    if (!reading->decoder->failed)
        weigh_resources(reading->decoder, &((struct kueue_setup *)state)->admission_fair_sharing);
}

static void join(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    (void)policy;
    (void)options;
    engine_add_controller(engine, kueue_create(engine, state));
}

void kueue_note_absence(struct policy *policy, const struct trace *trace)
{
    if (policy->recorded || policy_component(policy, &kueue_component))
        return;
    /* In a real cluster, the answer depends on those topologies. */
    bool is_omission = trace->starts_at_snapshot && kueue_is_in_use(trace);
    EACH (gang, trace->demand.gangs) {
        bool asks_for_topology = false;
        EACH (part, gang->parts)
            asks_for_topology |= part->topology.mode != TOPOLOGY_NONE;
        if (!asks_for_topology)
            continue;
        struct text example = { 0 };
        text_format(&example, "%s%s", is_omission ? "Topology " : "",
                    catalog_full_name(&trace->catalog, gang->namespace, gang->name).text);
        notes_add(&policy->notes, is_omission ? NOTE_UNMODELLED_FIELD : NOTE_WARNING, 1,
                  text_string(&example),
                  "gangs ask Kueue for a topology, which a policy without Kueue ignores; add `kueue` to the "
                  "policy");
        text_release(&example);
    }
}

static const struct declaration declaration = {
    .settings = (const struct setting_type *const[]){ &kueue_requeue_period, &kueue_job_status_delay,
                                                      &kueue_admission_check_delay, NULL },
};

const struct component_type kueue_component = {
    .name = "Kueue",
    .declaration = &declaration,
    .recognises = recognises,
    .read = read_configuration,
    .prepare = prepare,
    .join = join,
};
