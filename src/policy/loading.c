/* loading.c - read a policy's documents: bundled policies, users' own configuration files, and `kind:
 * Policy` */
#include "policy/loading.h"

#include <strings.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/suggest.h"
#include "decode/autoscaler_flags.h"
#include "format/documents.h"
#include "policy/cluster_autoscaler/pools.h"
#include "policy/config_conversion.h"

enum { DEEPEST_USE = 8 };

static const struct field policy_fields[] = { TEXTS("use"),
                                              ANY("settings"),
                                              OBJECTS("tiers", tier_fields),
                                              FLAG("recorded"),
                                              OBJECTS("schedulers", route_fields),
                                              DROP("apiVersion kind metadata") };

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err);

const char *policy_bundled_text(const char *name)
{
    for (struct embedded_walk walk = BUNDLED_POLICIES; embedded_next(&walk);)
        if (same(walk.name, name))
            return walk.file->text;
    return NULL;
}

static void keep_resolved(struct loading *loading, json_t *document, const char *version, const char *kind)
{
    json_object_set_new(document, "apiVersion", json_string(version));
    json_object_set_new(document, "kind", json_string(kind));
    json_array_append_new(loading->resolved, document);
}

struct kube_config *loading_read_config(struct loading *loading, struct decoder *decoder,
                                        struct value document)
{
    struct policy *policy = loading->policy;
    struct config_reading reading = { decoder,
                                      &policy->notes,
                                      loading->lenient ||
                                          setting_flag(&policy->settings, SET_IGNORE_UNKNOWN_PLUGINS),
                                      { policy->plugins.at, policy->plugins.len } };
    struct kube_config *config = kube_config_read(&reading, document);
    struct component_reading own = { policy, decoder, loading->file, loading->resolved };
    for (size_t type = 0; component_types[type] && !decoder->failed; type++)
        if (component_types[type]->read_scheduler)
            policy->components[type] =
                component_types[type]->read_scheduler(&own, policy->components[type], config, document);
    return config;
}

static void read_scheduler(struct loading *loading, struct decoder *decoder, struct value document)
{
    struct kube_config *config = loading_read_config(loading, decoder, document);
    if (loading->new_name && config->profile_count > 1)
        decode_fail(decoder, "profiles",
                    "an entry of `schedulers` gives one name to a configuration with several profiles; list "
                    "the file under the Policy's own `use`, or keep only one profile");
    if (loading->new_name)
        config->profiles->name = loading->new_name;
    EACH (earlier, loading->policy->schedulers)
        for (size_t i = 0; i < (*earlier)->profile_count * config->profile_count; i++)
            if ((*earlier)->profiles[i / config->profile_count].name ==
                config->profiles[i % config->profile_count].name)
                decode_fail(decoder, "",
                            "the policy defines the scheduler %s twice; remove one definition, or give it "
                            "another schedulerName",
                            catalog_text(loading->catalog, config->profiles[i % config->profile_count].name));
    vec_push(loading->policy->schedulers, config);
    if (decoder->failed)
        return;
    json_t *copy = field_filter_copy(document, &(struct field)OBJECT("", kube_config_fields));
    if (loading->new_name && json_array_size(json_object_get(copy, "profiles")) == 0)
        json_object_set_new(copy, "profiles", json_pack("[{}]"));
    if (loading->new_name)
        json_object_set_new(json_array_get(json_object_get(copy, "profiles"), 0), "schedulerName",
                            json_string(catalog_text(loading->catalog, loading->new_name)));
    keep_resolved(loading, copy, "kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration");
}

/* Earlier releases had plugins that have since been removed, so an unknown plugin is only a warning here. */
static int read_converted(struct loading *loading, struct value document, struct error *err)
{
    struct decoder decoder;
    decoder_init(&decoder, loading->catalog, err);
    char *text = canonical_json(convert_to_v1(&decoder, &loading->policy->notes, document));
    struct parser *parser = parser_create();
    bool was_lenient = loading->lenient;
    parser_parse(parser, text, &document);
    loading->lenient = true;
    int status = decoder.failed ? -1 : read_document(loading, document, "", err);
    loading->lenient = was_lenient;
    parser_destroy(parser);
    decoder_release(&decoder);
    free(text);
    return status;
}

/* Keys may be written with dots, as in scheduler.qps, or as nested maps. */
static int read_settings(struct settings *settings, const char *prefix, struct value map, struct error *err)
{
    if (value_exists(map) && value_type(map) != VALUE_OBJECT)
        return error_set(err, "`settings` must be a map; write it as in settings: {scheduler.qps: 200}");
    EACH_CHILD (entry, map) {
        char key[128];
        struct brief room;
        snprintf(key, sizeof key, "%.60s%s%.60s", prefix, *prefix ? "." : "", entry.key);
        if (value_type(entry.value) == VALUE_OBJECT
                ? read_settings(settings, key, entry.value, err)
                : settings_parse(settings, key, value_scalar(entry.value, &room), FROM_POLICY, err))
            return -1;
    }
    return 0;
}

/* Read one entry of a Policy's `use`.  A relative path is relative to the Policy's own file. */
static int use(struct loading *loading, const char *source, struct error *err)
{
    const char *slash =
        loading->file && *source != '/' && !policy_bundled_text(source) ? strrchr(loading->file, '/') : NULL;
    struct text path = { 0 };
    text_format(&path, "%.*s%s", slash ? (int)(slash - loading->file) + 1 : 0, slash ? loading->file : "",
                source);
    int status = loading_read(loading, text_string(&path), err);
    text_release(&path);
    return status ? error_blame(err, source) : 0;
}

int loading_read_as(struct loading *loading, const char *source, sym name, struct error *err)
{
    sym outer = loading->new_name;
    loading->new_name = name;
    int status = use(loading, source, err);
    loading->new_name = outer;
    return status;
}

/* The name of the scheduler that has been added since the policy was in the state `before`.  Empty unless
 * exactly one has been added. */
static sym new_scheduler_name(const struct loading *loading, const struct policy *before)
{
    const struct policy *policy = loading->policy;
    size_t count = policy->schedulers.len - before->schedulers.len;
    sym name = count ? vec_last(policy->schedulers)->profiles->name : 0;
    for (size_t type = 0; component_types[type]; type++) {
        if (policy->components[type] && !before->components[type] && component_types[type]->scheduler_name) {
            name = catalog_intern(loading->catalog, component_types[type]->scheduler_name);
            count++;
        }
    }
    return count == 1 ? name : 0;
}

/* Read one entry of `schedulers`.  An entry without `use` refers to a scheduler that another document
 * defines. */
static void read_route(struct loading *loading, struct decoder *decoder, struct value entry)
{
    const struct policy before = *loading->policy;
    const char *source = text_at(entry, "use");
    struct route route = route_decode(decoder, entry);
    decoder->failed =
        decoder->failed || (*source && loading_read_as(loading, source, route.scheduler, decoder->err));
    sym name = *source && !decoder->failed ? new_scheduler_name(loading, &before) : route.scheduler;
    if (!name)
        decode_fail(decoder, *source ? source : "schedulers",
                    "each entry of `schedulers` must have a `use` with exactly one scheduler, or the `name` "
                    "of one; write it as in "
                    "{name: packer, use: binpack}");
    if (route.scheduler && name != route.scheduler)
        decode_fail(decoder, source, "%s is always named %s; leave out the name", source,
                    catalog_text(loading->catalog, name));
    if (routing_find(&loading->policy->routing, name))
        decode_fail(decoder, "schedulers", "schedulers lists %s twice; merge the entries",
                    catalog_text(loading->catalog, name));
    route.scheduler = name;
    vec_push(loading->policy->routing, route);
    json_t *copy = field_filter_copy(entry, &(struct field)OBJECT("", route_fields));
    json_object_del(copy, "use");
    json_object_set_new(copy, "name", json_string(catalog_text(loading->catalog, name)));
    keep_resolved(loading, json_pack("{s[o]}", "schedulers", copy), "podsim/v1", "Policy");
}

static int read_policy(struct loading *loading, struct decoder *decoder, struct value original)
{
    struct policy *policy = loading->policy;
    struct value document = decode_strictly(decoder, original, &(struct field)OBJECT("", policy_fields));
    /* The settings are read twice.  Some affect how other files are read, so they are needed now.  They are
     * read again at the end, so that they override those of the policies in `use`. */
    if (decoder->failed || read_settings(&policy->settings, "", value_at(document, "settings"), decoder->err))
        return -1;
    EACH_CHILD (source, value_at(document, "use"))
        if (use(loading, value_text(source.value), decoder->err))
            return -1;
    EACH_CHILD (entry, value_at(document, "schedulers"))
        read_route(loading, decoder, entry.value);
    if (decoder->failed)
        return -1;
    policy->recorded |= value_flag(value_at(document, "recorded"));
    struct value tiers = value_at(document, "tiers");
    if (value_exists(tiers)) {
        loading->tiers = decode_tiers(decoder, tiers);
        keep_resolved(
            loading,
            json_pack("{so}", "tiers", field_filter_copy(tiers, &(struct field)OBJECTS("", tier_fields))),
            "podsim/v1", "Policy");
    }
    return read_settings(&policy->settings, "", value_at(document, "settings"), decoder->err);
}

static int read_config_map(struct loading *loading, struct value document, struct error *err)
{
    EACH_CHILD (entry, value_at(document, "data"))
        if ((strstr(value_text(entry.value), "kind") || strstr(value_text(entry.value), "actions")) &&
            documents_read_text(entry.key, value_text(entry.value), read_document, loading, err))
            return -1;
    return 0;
}

/* Ignore other objects, such as the Deployment and the roles that are installed with a ConfigMap.  But a
 * document that looks like a policy with a mistyped kind is an error. */
static int ignore_unless_mistyped(struct value document, const char *kind, struct error *err)
{
    const char *version = text_at(document, "apiVersion");
    bool is_podsim_policy = starts_with(version, "podsim/") || (!*version && !strcasecmp(kind, "Policy")) ||
                            (!*kind && (value_exists(value_at(document, "settings")) ||
                                        value_exists(value_at(document, "tiers"))));
    bool schedulers = starts_with(version, "kubescheduler.config.k8s.io/") ||
                      !strcasecmp(kind, "KubeSchedulerConfiguration") ||
                      (!*kind && value_exists(value_at(document, "profiles")));
    if (!is_podsim_policy && !schedulers)
        return 0;
    error_format(err, "the kind is \"%s\"; write kind: %s", kind,
                 is_podsim_policy ? "Policy" : "KubeSchedulerConfiguration");
    return error_blame(err, kind);
}

static int read_component(struct loading *loading, size_t type, struct value document, struct error *err)
{
    struct decoder decoder;
    struct component_reading reading = { loading->policy, &decoder, loading->file, loading->resolved };
    decoder_init(&decoder, loading->catalog, err);
    loading->documents++;
    loading->policy->components[type] =
        component_types[type]->read(&reading, loading->policy->components[type], document);
    decoder_release(&decoder);
    return decoder.failed ? -1 : 0;
}

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct loading *loading = context;
    const char *kind = *text_at(document, "kind") ? text_at(document, "kind") : implied_kind;
    loading->policy->digest = hash_mix(loading->policy->digest, value_fingerprint(document));
    if (same(kind, "ConfigMap") && !is_priority_expander_config(document))
        return read_config_map(loading, document, err);
    if (deployed_scheduler_name(document))
        loading->deployed = catalog_intern(loading->catalog, deployed_scheduler_name(document));
    if (needs_conversion(document))
        return read_converted(loading, document, err);
    for (size_t index = 0; component_types[index]; index++)
        if (component_types[index]->recognises && component_types[index]->recognises(document))
            return read_component(loading, index, document, err);
    bool is_policy = same(kind, "Policy") && !starts_with(text_at(document, "apiVersion"), "audit.k8s.io/");
    if (!is_policy && !same(kind, "KubeSchedulerConfiguration"))
        return ignore_unless_mistyped(document, kind, err);
    struct decoder decoder;
    int status = 0;
    decoder_init(&decoder, loading->catalog, err);
    loading->documents++;
    if (is_policy)
        status = read_policy(loading, &decoder, document);
    else
        read_scheduler(loading, &decoder, document);
    decoder_release(&decoder);
    return decoder.failed ? -1 : status;
}

static int use_deployed(struct loading *loading, struct error *err)
{
    sym name = loading->new_name ? loading->new_name : loading->deployed;
    notes_count(&loading->policy->notes, NOTE_GUESS, "",
                "scheduler Deployments have no --config, so podsim assumed the default kube-scheduler "
                "configuration, with the name %s",
                catalog_text(loading->catalog, name));
    return loading_read_as(loading, "default", name, err);
}

int loading_read_text(struct loading *loading, const char *name, const char *text, struct error *err)
{
    return documents_read_text(name, text, read_document, loading, err);
}

/* A file of flags has no kind, so it is made into a document that has one. */
static int read_flags(struct loading *loading, const char *path, const char *text, struct error *err)
{
    json_t *flags = autoscaler_flags_in_text(text, &loading->policy->notes);
    if (!flags)
        return error_set(
            err,
            "%s: it has no flag of Cluster Autoscaler that podsim uses; for another program, give "
            "the file that its --config names",
            path);
    char *json = canonical_json(json_pack("{ssso}", "kind", FLAGS_KIND, "flags", flags));
    struct parser *parser = parser_create();
    struct value document;
    parser_parse(parser, json, &document);
    int status = read_document(loading, document, "", err) ? error_place(err, "%s", path) : 0;
    parser_destroy(parser);
    free(json);
    return status;
}

static int read_file(struct loading *loading, const char *path, struct error *err)
{
    struct stream *stream = stream_open_whole(path, err);
    size_t size = 0;
    size_t line = 0;
    if (!stream)
        return -1;
    const char *text = stream_window(stream, &size);
    int status = starts_with_flags(text) ? read_flags(loading, path, text, err)
                                         : documents_read(path, stream, &line, read_document, loading, err);
    stream_close(stream);
    return status;
}

int loading_read(struct loading *loading, const char *source, struct error *err)
{
    const char *bundled = policy_bundled_text(source);
    if (!bundled && access(source, F_OK)) {
        struct suggestion nearest = { 0 };
        for (struct embedded_walk walk = BUNDLED_POLICIES; embedded_next(&walk);)
            suggestion_consider(&nearest, source,
                                catalog_text(loading->catalog, catalog_intern(loading->catalog, walk.name)));
        return error_set(
            err, "\"%s\" is neither a bundled policy nor a file; %s`podsim policies` lists the bundled ones",
            source, suggestion_text(&nearest).text);
    }
    if (loading->depth == DEEPEST_USE)
        return error_set(err, "`use` is nested more than %d levels deep; check whether a policy uses itself",
                         DEEPEST_USE);
    const char *outer = loading->file;
    size_t before = loading->documents;
    loading->file = bundled ? NULL : source;
    loading->deployed = 0;
    loading->depth++;
    int status = bundled ? loading_read_text(loading, source, bundled, err) : read_file(loading, source, err);
    loading->depth--;
    loading->file = outer;
    if (status == 0 && loading->documents == before && loading->deployed)
        return use_deployed(loading, err);
    if (status == 0 && loading->documents == before)
        return error_set(
            err,
            "%s: it holds no policy; give a KubeSchedulerConfiguration, a ConfigMap that contains one, or a "
            "Policy. Instead of a scheduler's Deployment, give the file that its --config names",
            source);
    return status;
}
