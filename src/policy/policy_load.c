/* policy_load.c - load a policy: read its documents, fill in defaults, check it, and prepare it for a
 * trace */
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "policy/karpenter/pools.h"
#include "policy/kueue/kueue.h"
#include "policy/loading.h"
#include "policy/plugin_host/loaded_plugin.h"
#include "policy/plugin_host/plugins.h"
#include "policy/queues/queues.h"
#include "policy/stored_policy.h"
#include "run/release_detection.h"

/* The last document of a stored policy whose plugins' arguments were withheld.  It says where they are. */
#define SOURCES_KIND "StoredSources"

static bool has_scheduler(const struct loading *loading, const char *name)
{
    bool found = false;
    EACH (config, loading->policy->schedulers)
        for (size_t i = 0; i < (*config)->profile_count; i++)
            found |= same(catalog_text(loading->catalog, (*config)->profiles[i].name), name);
    for (size_t type = 0; component_types[type]; type++)
        found |= loading->policy->components[type] && component_types[type]->scheduler_name &&
                 same(component_types[type]->scheduler_name, name);
    return found;
}

static int check_name(const struct loading *loading, const char *where, const char *name, struct error *err)
{
    if (!*name || has_scheduler(loading, name))
        return 0;
    return error_set(
        err,
        "%s %s, but the policy has no such scheduler; add a KubeSchedulerConfiguration with that "
        "schedulerName",
        where, name);
}

/* A stored policy omits the components that `explain` does not need, so its routes are not checked. */
static int check_names(const struct loading *loading, struct error *err)
{
    EACH (route, loading->policy->routing)
        if (!loading->lenient &&
            check_name(loading, "schedulers lists", catalog_text(loading->catalog, route->scheduler), err))
            return -1;
    return check_name(loading, "faults.scheduler is", loading->policy->settings.faulty_scheduler, err);
}

/* If every listed scheduler has conditions, add the default scheduler for the pods that meet none. */
static int add_default_for_the_rest(struct loading *loading, struct error *err)
{
    bool is_needed = loading->policy->routing.len && !has_scheduler(loading, DEFAULT_SCHEDULER);
    EACH (route, loading->policy->routing)
        is_needed &= route->has_conditions;
    return is_needed ? loading_read_as(loading, "default", 0, err) : 0;
}

static void warn_of_empty_tiers(const struct loading *loading)
{
    const struct tiers *tiers = loading->tiers;
    bool *used = NEW(bool, tiers->len + 1);
    EACH (shape, loading->catalog->shapes)
        used[tier_of(tiers, *shape)] = true;
    for (size_t tier = 0; tier < tiers->len; tier++)
        notes_add(&loading->policy->notes, NOTE_WARNING, !used[tier],
                  catalog_text(loading->catalog, tiers->at[tier].name),
                  "tiers match no pod in the trace; check their conditions in the Policy");
    free(used);
}

static json_t *digest_json(const struct policy *policy)
{
    return json_sprintf("%016llx", (unsigned long long)policy->digest);
}

/* Make the text that results store, and complete the digest.  This takes over the loading's JSON. */
static void resolve(struct loading *loading)
{
    struct policy *policy = loading->policy;
    if (loading->sources && stored_policy_remove_secrets(loading->resolved, policy))
        json_array_append_new(loading->resolved, json_pack("{sssOso}", "kind", SOURCES_KIND, "sources",
                                                           loading->sources, "digest", digest_json(policy)));
    json_decref(loading->sources);
    policy->resolved = canonical_json(loading->resolved);
    EACH (plugin, policy->plugins)
        if (as_loaded(*plugin)->library)
            policy->digest = hash_mix(policy->digest, hash_text(as_loaded(*plugin)->digest));
}

/* A scheduler such as Volcano is built on a release of its own. */
void policy_set_release(struct policy *policy, struct kube_release release)
{
    policy->fallback->release = release;
    EACH (config, policy->schedulers)
        if (!(*config)->explains_only)
            (*config)->release = release;
}

static struct policy *finish(struct loading *loading, int status, struct error *err)
{
    struct policy *policy = loading->policy;
    struct decoder decoder;
    decoder_init(&decoder, loading->catalog, err);
    status = status || add_default_for_the_rest(loading, err);
    routing_check(&policy->routing, loading->catalog, &policy->notes);
    policy->fallback = loading_read_config(loading, &decoder, (struct value){ 0 });
    bool placed_by_component = false;
    for (size_t type = 0; component_types[type]; type++)
        placed_by_component |= policy->components[type] && component_types[type]->places_pods;
    policy->places_by_kube = policy->schedulers.len || !placed_by_component;
    for (size_t type = 0; component_types[type]; type++)
        if (policy->components[type] && component_types[type]->explained_by)
            vec_push(policy->schedulers, component_types[type]->explained_by(policy->components[type]));
    if (policy->schedulers.len == 0)
        vec_push(policy->schedulers, loading_read_config(loading, &decoder, (struct value){ 0 }));
    if (!loading->tiers && setting_duration(&policy->settings, SET_AGEING))
        loading->tiers = decode_tiers(&decoder, (struct value){ 0 });
    if (loading->tiers && !decoder.failed && status == 0)
        warn_of_empty_tiers(loading);
    EACH (config, policy->schedulers) {
        (*config)->routing = &policy->routing;
        (*config)->takes_every_pod =
            policy->schedulers.len == 1 && ((*config)->profile_count == 1 || (*config)->explains_only) &&
            policy->routing.len == (routing_find(&policy->routing, (*config)->profiles->name) != NULL);
        if (loading->tiers && !(*config)->explains_only)
            kube_config_add_tiers(*config, loading->tiers);
        else if (loading->tiers)
            notes_count(&policy->notes, NOTE_WARNING, "",
                        "policies have priority tiers, which podsim ignores for the pods of %s; tiers apply "
                        "only to kube-scheduler",
                        catalog_text(loading->catalog, (*config)->profiles->name));
    }
    decoder_release(&decoder);
    resolve(loading);
    if (status == 0 && !decoder.failed && check_names(loading, err) == 0)
        return policy;
    policy_destroy(policy);
    return NULL;
}

static struct loading begin(struct catalog *catalog, struct permissions permissions)
{
    struct policy *policy = NEW(struct policy, 1);
    policy->permissions = permissions;
    policy->settings = settings_default();
    return (struct loading){ .policy = policy, .catalog = catalog, .resolved = json_array() };
}

static int apply_override(struct settings *settings, const char *override, struct error *err)
{
    char key[128];
    size_t size = strcspn(override, "=");
    if (!override[size])
        return error_set(err, "--set %s has no value; write KEY=VALUE, as in scheduler.qps=200", override);
    snprintf(key, sizeof key, "%.*s", (int)MIN(size, sizeof key - 1), override);
    return settings_parse(settings, key, override + size + 1, FROM_COMMAND_LINE, err)
               ? error_place(err, "--set")
               : 0;
}

static void warn_of_unused_settings(struct policy *policy)
{
    for (size_t type = 0; component_types[type]; type++) {
        if (policy->components[type] || component_types[type]->read_scheduler ||
            component_types[type]->is_built_in)
            continue;
        for (const struct setting_type *const *own = component_declaration(type)->settings; own && *own;
             own++)
            if (own_origin(&policy->settings, *own) == FROM_COMMAND_LINE)
                notes_count(&policy->notes, NOTE_WARNING, (*own)->key,
                            "settings have no effect, because the policy has no %s; add that with -p",
                            component_types[type]->name);
    }
}

static int prepare(struct policy *policy, struct trace *trace, struct error *err)
{
    struct decoder decoder;
    struct component_reading reading = { .policy = policy, .decoder = &decoder };

    decoder_init(&decoder, &trace->catalog, err);
    for (size_t type = 0; component_types[type] && !decoder.failed; type++)
        if (policy->components[type] && component_types[type]->prepare)
            component_types[type]->prepare(&reading, policy->components[type], trace);
    notes_add(&policy->notes, NOTE_WARNING,
              !policy->has_queues &&
                  (policy->settings.queue_count || policy_component(policy, &queues_component)),
              "",
              "policies define or configure queues, which have no effect without Volcano or Kueue; add "
              "`gang` or `kueue` to the policy");
    warn_of_unused_settings(policy);
    karpenter_note_absence(policy, trace);
    kueue_note_absence(policy, trace);
    decoder_release(&decoder);
    return decoder.failed ? -1 : 0;
}

static void choose_release(struct policy *policy, const struct trace *trace)
{
    detect_release(trace, &policy->settings, &policy->notes);
    policy_set_release(policy, settings_release(&policy->settings));
    EACH (config, policy->schedulers)
        if (!(*config)->explains_only)
            kube_config_check_release(*config, &policy->notes);
}

static int read_source(struct loading *loading, const char *name, struct error *err)
{
    char *path = policy_bundled_text(name) ? NULL : realpath(name, NULL);
    json_array_append_new(loading->sources, json_string_nocheck(path ? path : name));
    free(path);
    return loading_read(loading, name, err);
}

struct policy *policy_load(const char *spec, const char *const *overrides, size_t override_count,
                           struct permissions permissions, struct trace *trace, struct error *err)
{
    struct loading loading = begin(&trace->catalog, permissions);
    loading.sources = json_array();
    char *items = mem_string(spec);
    int status = plugins_load(&loading.policy->plugins, &permissions, &trace->catalog, loading.resolved, err);
    for (size_t i = 0; i < override_count && status == 0; i++)
        status = apply_override(&loading.policy->settings, overrides[i], err);
    VEC(const char *) names = { 0 };
    for (char *rest = items; rest && status == 0;) {
        const char *item = strsep(&rest, ",");
        if (strchr(item, '=') && access(item, F_OK))
            status = apply_override(&loading.policy->settings, item, err);
        else
            vec_push(names, item);
    }
    EACH (name, names)
        status = status ? status : read_source(&loading, *name, err);
    vec_release(names);
    free(items);
    struct policy *policy = finish(&loading, status, err);
    if (policy)
        choose_release(policy, trace);
    if (!policy || prepare(policy, trace, err) == 0)
        return policy;
    policy_destroy(policy);
    return NULL;
}

static bool has_kind(const json_t *document, const char *kind)
{
    const char *text = json_string_value(json_object_get(document, "kind"));
    return text && same(text, kind);
}

/* Read the files that a stored policy names, into `loading`.  Return whether they are as they were. */
static bool read_unchanged(struct loading *loading, const json_t *record)
{
    const json_t *sources = json_object_get(record, "sources");
    struct error ignored;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *name = json_string_value(json_array_get(sources, i));
        struct stat status;
        if (!name || (!policy_bundled_text(name) && (stat(name, &status) || !S_ISREG(status.st_mode))) ||
            loading_read(loading, name, &ignored))
            return false;
    }
    json_t *digest = add_default_for_the_rest(loading, &ignored) ? NULL : digest_json(loading->policy);
    bool unchanged = json_equal(digest, json_object_get(record, "digest"));
    json_decref(digest);
    return unchanged;
}

/* Return the stored text with its withheld arguments, which the caller frees.  Return NULL if none were
 * withheld, or they cannot be had.  The records of the run's plugins are kept, to compare their builds. */
static char *with_withheld_arguments(const char *text, struct permissions permissions,
                                     struct catalog *catalog)
{
    json_t *stored = json_loads(text, 0, NULL);
    const json_t *record = json_array_get(stored, json_array_size(stored) - 1);
    struct loading loading = begin(catalog, permissions);
    struct error ignored;
    json_t *records = json_array();
    char *whole = NULL;
    loading.lenient = true;
    for (size_t i = 0; has_kind(json_array_get(stored, i), "LoadedPlugin"); i++)
        json_array_append(loading.resolved, json_array_get(stored, i));
    if (has_kind(record, SOURCES_KIND) && permissions.plugin_files.len &&
        plugins_load(&loading.policy->plugins, &permissions, catalog, records, &ignored) == 0 &&
        read_unchanged(&loading, record))
        whole = canonical_json(json_incref(loading.resolved));
    json_decref(records);
    json_decref(loading.resolved);
    json_decref(stored);
    policy_destroy(loading.policy);
    return whole;
}

struct policy *policy_load_stored(const char *text, struct permissions permissions, struct catalog *catalog,
                                  struct error *err)
{
    char *whole = with_withheld_arguments(text, permissions, catalog);
    struct loading loading = begin(catalog, permissions);
    loading.lenient = true; /* the stored run also ignored any unknown plugins */
    int status = plugins_load(&loading.policy->plugins, &permissions, catalog, loading.resolved, err) ||
                 loading_read_text(&loading, "the stored policy", whole ? whole : text, err);
    free(whole);
    return finish(&loading, status, err);
}

void policy_destroy(struct policy *policy)
{
    if (!policy)
        return;
    vec_release(policy->schedulers);
    for (size_t type = 0; component_types[type]; type++)
        if (policy->components[type] && component_types[type]->release)
            component_types[type]->release(policy->components[type]);
    vec_release(policy->routing);
    plugins_unload(&policy->plugins);
    notes_release(&policy->notes);
    free(policy->resolved);
    free(policy);
}
