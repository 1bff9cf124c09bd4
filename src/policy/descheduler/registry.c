#include "policy/descheduler/registry.h"

#include "base/suggest.h"

#define PLUGIN(plugin) extern const struct deschedule_plugin plugin;
#define KOORDINATOR_PLUGIN(plugin) extern const struct deschedule_plugin plugin;
#include "policy/descheduler/plugins/plugins.def"
#undef PLUGIN
#undef KOORDINATOR_PLUGIN

static const struct {
    const struct deschedule_plugin *plugin;
    bool only_koordinator;
} entries[] = {
#define PLUGIN(plugin) { &(plugin), false },
#define KOORDINATOR_PLUGIN(plugin) { &(plugin), true },
#include "policy/descheduler/plugins/plugins.def"
#undef PLUGIN
#undef KOORDINATOR_PLUGIN
};

const struct deschedule_plugin *deschedule_plugin_named(const char *name, bool koordinator)
{
    for (size_t i = 0; i < ARRAY_LEN(entries); i++)
        if (same(entries[i].plugin->name, name) && (koordinator || !entries[i].only_koordinator))
            return entries[i].plugin;
    return NULL;
}

void deschedule_plugin_unknown(struct decoder *decoder, const char *name, bool koordinator)
{
    struct suggestion nearest = { 0 };
    suggestion_consider(&nearest, name, "DefaultEvictor");
    suggestion_consider(&nearest, name, "MigrationController");
    for (size_t i = 0; i < ARRAY_LEN(entries); i++)
        suggestion_consider(&nearest, name, entries[i].plugin->name);
    if (!koordinator && (deschedule_plugin_named(name, true) || same(name, "MigrationController")))
        decode_fail(decoder, name, "%s is Koordinator's plugin; use it in a DeschedulerConfiguration", name);
    decode_fail(decoder, *name ? name : "plugins",
                "there is no descheduler plugin \"%s\"; %spodsim-descheduling(7) lists the plugins", name,
                suggestion_text(&nearest).text);
}
