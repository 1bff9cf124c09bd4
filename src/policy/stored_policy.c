#include "policy/stored_policy.h"

#include "policy/descheduler/default_evictor.h"
#include "policy/descheduler/koordinator/migration_rules.h"
#include "policy/descheduler/registry.h"
#include "policy/extender/endpoint.h"
#include "policy/plugin_host/loaded_plugin.h"

/* The arguments of Volcano's built-in plugins that are text.  All others are numbers or booleans. */
#define VOLCANO_TEXT_ARGUMENTS "binpack.resources sla-waiting-time"

struct cleaning {
    const struct policy *policy;
    bool withheld;
};

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* YAML's fractions arrive as text. */
static bool is_text(const json_t *value)
{
    double number;
    return json_is_string(value) && !parse_real(json_string_value(value), &number);
}

/* Remove every text at any depth, except the members named in `kept`.  Return whether there was any.  In a
 * list, null takes the text's place. */
static bool remove_texts(json_t *tree, const char *kept)
{
    bool removed = false;
    for (size_t i = 0; i < json_array_size(tree); i++) {
        json_t *item = json_array_get(tree, i);
        removed |= is_text(item) ? json_array_set_new(tree, i, json_null()) == 0 : remove_texts(item, "");
    }
    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe(tree, next, key, member)
    {
        if (!is_one_of(key, kept))
            removed |= is_text(member) ? json_object_del(tree, key) == 0 : remove_texts(member, "");
    }
    return removed;
}

static void keep_listed(json_t *tree, const struct field *fields)
{
    for (size_t i = 0; i < json_array_size(tree); i++)
        keep_listed(json_array_get(tree, i), fields);
    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe(tree, next, key, member)
    {
        const struct field *field = field_named(fields, key);
        if (field->type == FIELD_END || (field->type == FIELD_ANY && is_text(member)))
            json_object_del(tree, key);
        else if (field->type == FIELD_ANY)
            remove_texts(member, "");
        else if (field->fields)
            keep_listed(member, field->fields);
    }
}

/* Return false if the entry is not for a loaded plugin. */
static bool clean_loaded(struct cleaning *cleaning, json_t *entry, const char *key)
{
    json_t *arguments = json_object_get(entry, key);
    if (!loaded_plugin_named(&cleaning->policy->plugins, text_in(entry, "name")))
        return false;
    json_object_del(arguments, "apiVersion");
    json_object_del(arguments, "kind");
    if (is_text(arguments) || remove_texts(arguments, "")) {
        if (!json_is_object(arguments))
            json_object_set_new(entry, key, json_object());
        json_object_set_new(json_object_get(entry, key), WITHHELD_ARGUMENTS, json_true());
        cleaning->withheld = true;
    }
    return true;
}

static const struct field *scheduler_plugin_fields(const char *name)
{
    return builtin_plugin(name) ? builtin_plugin(name)->arg_fields : NULL;
}

static const struct field *descheduler_plugin_fields(const char *name)
{
    const struct deschedule_plugin *plugin = deschedule_plugin_named(name, true);
    if (plugin)
        return plugin->fields;
    if (same(name, "DefaultEvictor"))
        return default_evictor_fields;
    return same(name, "MigrationController") ? migration_fields : NULL;
}

static void clean_profiles(struct cleaning *cleaning, json_t *document,
                           const struct field *(*fields_of)(const char *name))
{
    json_t *profiles = json_object_get(document, "profiles");
    for (size_t profile = 0; profile < json_array_size(profiles); profile++) {
        json_t *entries = json_object_get(json_array_get(profiles, profile), "pluginConfig");
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_t *entry = json_array_get(entries, i);
            const struct field *fields = fields_of(text_in(entry, "name"));
            if (fields && json_is_object(json_object_get(entry, "args")))
                keep_listed(json_object_get(entry, "args"), fields);
            else if (!clean_loaded(cleaning, entry, "args"))
                json_object_del(entry, "args");
        }
    }
}

static void clean_extenders(json_t *extenders)
{
    for (size_t i = 0; i < json_array_size(extenders); i++) {
        json_t *extender = json_array_get(extenders, i);
        json_object_set_new(extender, "urlPrefix", url_without_secrets(text_in(extender, "urlPrefix")));
    }
}

static void clean_volcano(struct cleaning *cleaning, json_t *document)
{
    json_t *tiers = json_incref(json_object_get(document, "tiers"));
    json_t *actions = json_incref(json_object_get(document, "actions"));
    json_object_clear(document);
    json_object_set_new(document, "actions", actions);
    for (size_t tier = 0; tier < json_array_size(tiers); tier++) {
        json_t *plugins = json_object_get(json_array_get(tiers, tier), "plugins");
        for (size_t i = 0; i < json_array_size(plugins); i++) {
            json_t *entry = json_array_get(plugins, i);
            remove_texts(entry, "name arguments");
            if (!clean_loaded(cleaning, entry, "arguments"))
                remove_texts(json_object_get(entry, "arguments"), VOLCANO_TEXT_ARGUMENTS);
        }
        json_array_append_new(member_or_create(document, "tiers", json_array),
                              json_pack("{sO}", "plugins", plugins));
    }
    json_decref(tiers);
}

bool stored_policy_remove_secrets(json_t *documents, const struct policy *policy)
{
    struct cleaning cleaning = { policy, false };
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        const char *kind = text_in(document, "kind");
        if (same(kind, "KubeSchedulerConfiguration")) {
            clean_profiles(&cleaning, document, scheduler_plugin_fields);
            clean_extenders(json_object_get(document, "extenders"));
        } else if (is_one_of(kind, "DeschedulerPolicy DeschedulerConfiguration")) {
            clean_profiles(&cleaning, document, descheduler_plugin_fields);
        } else if (!*kind && json_object_get(document, "actions")) {
            clean_volcano(&cleaning, document);
        }
    }
    return cleaning.withheld;
}
