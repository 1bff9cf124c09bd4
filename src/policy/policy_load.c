/* policy_load.c - load a policy: read its documents, fill in defaults, check it, and prepare it for a
 * trace */
#include <unistd.h>

#include "policy/loading.h"
#include "policy/plugin_host/plugins.h"
#include "policy/queues/queues.h"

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
    policy->resolved = canonical_json(loading->resolved);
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
        if (policy->components[type] || component_types[type]->read_scheduler)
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
    decoder_release(&decoder);
    return decoder.failed ? -1 : 0;
}

struct policy *policy_load(const char *spec, const char *const *overrides, size_t override_count,
                           struct permissions permissions, struct trace *trace, struct error *err)
{
    struct loading loading = begin(&trace->catalog, permissions);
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
        status = status ? status : loading_read(&loading, *name, err);
    vec_release(names);
    free(items);
    struct policy *policy = finish(&loading, status, err);
    if (!policy || prepare(policy, trace, err) == 0)
        return policy;
    policy_destroy(policy);
    return NULL;
}

struct policy *policy_load_stored(const char *text, struct permissions permissions, struct catalog *catalog,
                                  struct error *err)
{
    struct loading loading = begin(catalog, permissions);
    loading.lenient = true; /* the stored run also ignored any unknown plugins */
    int status = plugins_load(&loading.policy->plugins, &permissions, catalog, loading.resolved, err) ||
                 loading_read_text(&loading, "the stored policy", text, err);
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
