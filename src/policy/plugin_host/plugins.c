#include "policy/plugin_host/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>

#include "base/hash.h"
#include "policy/component/policy.h"
#include "policy/plugin_host/hooks.h"
#include "policy/plugin_host/kube_stages.h"

#define REBUILD "build it again against this podsim's header"

static const char *interned(struct catalog *catalog, const char *text)
{
    return catalog_text(catalog, catalog_intern(catalog, text));
}

static bool enables(const struct kube_config *config, const struct kube_plugin *plugin)
{
    for (size_t profile = 0; profile < config->profile_count; profile++)
        for (enum point point = 0; point < POINTS; point++)
            if (profile_plugin(&config->profiles[profile], plugin, point))
                return true;
    return false;
}

static bool is_enabled(const struct policy *policy, const struct kube_plugin *plugin)
{
    bool enabled = as_loaded(plugin)->hooks_are_used;
    EACH (config, policy->schedulers)
        enabled |= enables(*config, plugin);
    return enabled;
}

void plugins_warn_of_unused(struct policy *const *policies, size_t count)
{
    for (size_t plugin = 0; count && plugin < policies[0]->plugins.len; plugin++) {
        bool enabled = false;
        for (size_t i = 0; i < count; i++)
            enabled |= is_enabled(policies[i], policies[i]->plugins.at[plugin]);
        for (size_t i = 0; i < count; i++)
            notes_add(&policies[i]->notes, NOTE_WARNING, !enabled, policies[i]->plugins.at[plugin]->name,
                      "plugins are loaded, but the policy does not enable them, so they are never called; "
                      "see podsim-plugins(7) to enable them");
    }
}

/* The path is made absolute, because dlopen would otherwise search the system's library folders. */
static int open_library(struct loaded_plugin *plugin, const char *typed, struct catalog *catalog,
                        struct error *err)
{
    char *path = realpath(typed, NULL);
    FILE *file = path ? fopen(path, "rb") : NULL;
    int problem = errno;
    plugin->file = interned(catalog, path ? path : "");
    free(path);
    if (!file)
        return error_set(err, "%s; give the path of the shared object that `cc -shared` built",
                         strerror(problem));
    uint64_t digest = 0;
    char bytes[BUFSIZ];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        digest = hash_mix(digest, hash_bytes(bytes, size));
    fclose(file);
    plugin->digest = catalog_text(catalog, symbols_format(&catalog->symbols, "%016" PRIx64, digest));
    plugin->library = dlopen(plugin->file, RTLD_NOW | RTLD_LOCAL);
    if (plugin->library)
        return 0;
    const char *cause = dlerror();
    cause += starts_with(cause, plugin->file) ? strlen(plugin->file) + strlen(": ") : 0;
    return error_set(
        err, "it cannot be loaded (%s); %s", cause,
        strstr(cause, "undefined symbol")
            ? "define the symbol or link its library, and " REBUILD
            : "build it with `cc -shared -fPIC $(pkg-config --cflags podsim) -o NAME.so NAME.c`");
}

static bool is_all_zero(const void *bytes, size_t from, size_t to)
{
    while (from < to && !((const char *)bytes)[from])
        from++;
    return from >= to;
}

/* A plugin that was built against an older header has a shorter struct, and a newer header gives a longer
 * struct. */
static int read_export(struct loaded_plugin *plugin, struct error *err)
{
    const struct podsim_export *export = dlsym(plugin->library, "podsim_export");
    struct podsim_plugin *stages = &plugin->stages;
    if (!export)
        return error_set(err,
                         "it lacks the symbol podsim_export; end the file with PODSIM_PLUGIN(.name = ...)");
    if (export->version != PODSIM_PLUGIN_VERSION)
        return error_set(err,
                         "it was built for version %u of podsim/plugin.h, and this is version %d; " REBUILD,
                         export->version, PODSIM_PLUGIN_VERSION);
    if (!is_all_zero(export->plugin, sizeof *stages, export->size))
        return error_set(err, "it has a stage that only a later podsim knows; upgrade podsim, or " REBUILD);
    memcpy(stages, export->plugin, MIN(sizeof *stages, export->size));
    if (!stages->name || !*stages->name)
        return error_set(err, "it has no name; write PODSIM_PLUGIN(.name = \"Mine\", ...)");
    /* A newer header may define other values.  DEPENDS_ON_ANYTHING is always correct. */
    if (stages->depends_on != PODSIM_DEPENDS_ON_NODE && stages->depends_on != PODSIM_DEPENDS_ON_USAGE)
        stages->depends_on = PODSIM_DEPENDS_ON_ANYTHING;
    if ((stages->normalize || stages->choose_gpu) && !stages->score)
        return error_set(err, "%s has a %s stage but no score stage; add .score", stages->name,
                         stages->normalize ? "normalize" : "choose_gpu");
    if (is_all_zero(stages, offsetof(struct podsim_plugin, pre_enqueue), sizeof *stages))
        return error_set(err, "%s has no stage; add a stage, such as .score, to PODSIM_PLUGIN", stages->name);
    return 0;
}

static int check_name(const plugin_list *list, const char *name, struct error *err)
{
    const struct loaded_plugin *earlier = loaded_plugin_named(list, name);
    if (earlier)
        return error_set(err, "%s holds a plugin named %s too; rename one", earlier->file, name);
    return builtin_plugin(name) ? error_set(err, "%s is the name of a built-in plugin; choose another", name)
                                : 0;
}

static void add_plugin(plugin_list *list, struct loaded_plugin *plugin)
{
    adapt_to_kube(plugin);
    adapt_to_hooks(plugin);
    vec_push(*list, &plugin->kube);
}

int plugins_load(plugin_list *list, const struct permissions *permissions, struct catalog *catalog,
                 json_t *resolved, struct error *err)
{
    EACH (file, permissions->plugin_files) {
        struct loaded_plugin *plugin = ARENA_NEW(&catalog->arena, struct loaded_plugin, 1);
        if (open_library(plugin, *file, catalog, err) || read_export(plugin, err) ||
            check_name(list, plugin->stages.name, err)) {
            if (plugin->library)
                dlclose(plugin->library);
            return error_place(err, "--plugin %s", *file);
        }
        plugin->stages.name = interned(catalog, plugin->stages.name); /* runs outlive the library */
        add_plugin(list, plugin);
        json_array_append_new(resolved,
                              json_pack("{sssssososs}", "apiVersion", "podsim/v1", "kind", "LoadedPlugin",
                                        "name", json_string_nocheck(plugin->stages.name), "file",
                                        json_string_nocheck(plugin->file), "digest", plugin->digest));
    }
    return 0;
}

void plugins_unload(plugin_list *list)
{
    EACH (plugin, *list)
        if (as_loaded(*plugin)->library)
            dlclose(as_loaded(*plugin)->library);
    vec_release(*list);
}

static bool recognises(struct value document)
{
    return same(text_at(document, "kind"), "LoadedPlugin") &&
           same(text_at(document, "apiVersion"), "podsim/v1");
}

static void *read_record(const struct component_reading *reading, void *state, struct value document)
{
    struct catalog *catalog = reading->decoder->catalog;
    const char *name = interned(catalog, text_at(document, "name"));
    struct loaded_plugin *loaded = loaded_plugin_named(&reading->policy->plugins, name);
    if (loaded && loaded->library)
        loaded->differs = !same(loaded->digest, text_at(document, "digest"));
    if (!loaded) {
        struct loaded_plugin *placeholder = ARENA_NEW(&catalog->arena, struct loaded_plugin, 1);
        placeholder->stages.name = name;
        placeholder->file = interned(catalog, text_at(document, "file"));
        add_plugin(&reading->policy->plugins, placeholder);
    }
    return state;
}

const struct component_type plugin_host_component = { .name = "plugins",
                                                      .recognises = recognises,
                                                      .read = read_record };
