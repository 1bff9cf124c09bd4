/* configuration.c - Kueue as a component of a policy, and the reading of its Configuration */
#include "policy/component/policy.h"
#include "policy/kueue/controller.h"
#include "policy/kueue/kueue.h"

#define API_GROUP "config.kueue.x-k8s.io/"

/* clang-format off */
static const struct field requeuing_fields[] = {
    TEXT("timestamp"), INTEGER("backoffLimitCount"), INTEGER("backoffBaseSeconds"), INTEGER("backoffMaxSeconds"), DROP(""),
};

static const struct field configuration_fields[] = {
    TEXT("apiVersion"), TEXT("kind"), FLAG("manageJobsWithoutQueueName"),
    OBJECT("waitForPodsReady", FIELDS(FLAG("enable"), TEXT("timeout"), FLAG("blockAdmission"),
                                      OBJECT("requeuingStrategy", requeuing_fields), DROP(""))),
    OBJECT("clientConnection", FIELDS(TEXT("qps"), INTEGER("burst"), DROP(""))),
    OBJECT("resources", FIELDS(TEXTS("excludeResourcePrefixes"), DROP(""))),
    DROP("metadata namespace health metrics webhook leaderElection controller pprofBindAddress tls integrations "
         "internalCertManagement queueVisibility visibilityServer objectRetentionPolicies"),
};
/* clang-format on */

static void count_unknown_fields(struct notes *notes, struct value value, const struct field *fields,
                                 const char *what, const char *example)
{
    EACH_CHILD (member, value) {
        const struct field *field = fields;
        while (field->type != FIELD_END && !same(field->name, member.key))
            field++;
        if (field->type == FIELD_OBJECT)
            count_unknown_fields(notes, member.value, field->fields, what, example);
        EACH_CHILD (item, field->type == FIELD_OBJECTS ? member.value : (struct value){ 0 })
            count_unknown_fields(notes, item.value, field->fields, what, example);
        bool is_container =
            value_type(member.value) == VALUE_LIST || value_type(member.value) == VALUE_OBJECT;
        bool is_empty = is_container ? value_length(member.value) == 0 : !value_exists(member.value);
        if (field->type == FIELD_END && !is_empty && !is_one_of(member.key, field->name))
            notes_count(notes, NOTE_WARNING, example,
                        "%s have the field %s, which is not modelled and is ignored", what, member.key);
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
    count_unknown_fields(&reading->policy->notes, value, fields, what, example);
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

/* In v1beta1, waitForPodsReady needs `enable`, and blockAdmission is true by default.  From v1beta2 on, the
 * presence of the section enables it, and blockAdmission is false by default. */
static struct readiness read_readiness(struct decoder *decoder, struct value document)
{
    struct value section = value_at(document, "waitForPodsReady");
    struct value requeuing = value_at(section, "requeuingStrategy");
    bool is_first_version = same(text_at(document, "apiVersion"), API_GROUP "v1beta1");
    const char *timeout = text_at(section, "timeout");
    struct readiness readiness = { .timeout = 5 * MINUTE };
    struct error err;
    readiness.enabled = flag_or(value_at(section, "enable"), !is_first_version && value_exists(section));
    readiness.blocks_admission =
        readiness.enabled && flag_or(value_at(section, "blockAdmission"), is_first_version);
    if (*timeout && duration_parse(timeout, &readiness.timeout, &err))
        decode_fail(decoder, timeout, "waitForPodsReady.timeout: %s", err.message);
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
    setup->burst = decode_integer(decoder, document, "clientConnection.burst", 30, 1, INT32_MAX);
    setup->qps = 20;
    if (*qps && (!parse_real(qps, &setup->qps) || (setup->qps >= 0 && setup->qps < 1e-3)))
        decode_fail(decoder, "qps", "clientConnection.qps is \"%s\"; write a number above 0", qps);
    if (setup->qps < 0) /* in client-go, a negative qps means no limit */
        setup->qps = 1e9;
}

/* A later Configuration replaces an earlier one, so that -p kueue,mine.yaml works. */
static void *read_configuration(const struct component_reading *reading, void *earlier, struct value original)
{
    struct decoder *decoder = reading->decoder;
    struct kueue_setup *setup = ARENA_NEW(&decoder->catalog->arena, struct kueue_setup, 1);
    (void)earlier;
    decode_choice(decoder, original, "kind", "Configuration", -1);
    decode_choice(decoder, original, "apiVersion", API_GROUP "v1beta1 " API_GROUP "v1beta2", -1);
    struct value document =
        decode_leniently(reading, original, configuration_fields, "Kueue Configurations", "");
    setup->readiness = read_readiness(decoder, document);
    setup->skips_unlabelled = !flag_or(value_at(document, "manageJobsWithoutQueueName"), true);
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
        read_cluster_queues(reading, state, &resolved);
    if (!reading->decoder->failed)
        plan_jobs(reading, state, trace, resolved.queue_of);
}

static void join(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    (void)policy;
    (void)options;
    engine_add_controller(engine, kueue_create(engine, state));
}

const struct component_type kueue_component = {
    .name = "Kueue", .recognises = recognises, .read = read_configuration, .prepare = prepare, .join = join
};
