#include "policy/common/routing.h"

#include "base/text.h"

const struct field route_fields[] = {
    TEXT("name"),        TEXT("use"),      OBJECT("selector", selector_fields),
    TEXTS("namespaces"), TEXT("cacheLag"), TEXT("qps"),
    TEXT("burst"),       DROP("")
};

/* Parse a field with the syntax and the range of the setting that it overrides.  0 if the field is absent. */
static double decode_as(struct decoder *decoder, struct value entry, const char *key, enum setting setting)
{
    struct settings settings = settings_default();
    struct error problem;
    const char *text = text_at(entry, key);
    if (*text && settings_parse(&settings, setting_key(setting), text, FROM_POLICY, &problem))
        decode_fail(decoder, text, "%s%s", key, problem.message + strlen(setting_key(setting)));
    return *text ? settings.value[setting] : 0;
}

struct route route_decode(struct decoder *decoder, struct value entry)
{
    struct value selector = value_at(entry, "selector");
    struct route route = { .scheduler = decode_symbol(decoder, entry, "name"),
                           .cache_lag = (usec)decode_as(decoder, entry, "cacheLag", SET_CACHE_LAG),
                           .qps = decode_as(decoder, entry, "qps", SET_SCHEDULER_QPS),
                           .burst = decode_as(decoder, entry, "burst", SET_SCHEDULER_BURST) };
    VEC(sym) namespaces = { 0 };
    EACH_CHILD (name, value_at(entry, "namespaces"))
        vec_push(namespaces, catalog_intern(decoder->catalog, value_text(name.value)));
    arena_keep(&decoder->catalog->arena, route.namespaces, namespaces);
    if (value_exists(selector))
        route.labels = decode_selector(decoder, selector);
    route.has_conditions = value_exists(selector) || route.namespaces.len;
    return route;
}

static bool meets(const struct route *route, const struct shape *shape)
{
    bool in_namespace = route->namespaces.len == 0;
    EACH (namespace, route->namespaces)
        in_namespace |= *namespace == shape->namespace;
    return route->has_conditions && in_namespace && selector_matches(&route->labels, shape->labels);
}

sym routing_destination(const struct routing *routing, const struct shape *shape)
{
    for (size_t i = 0; routing && i < routing->len; i++)
        if (meets(&routing->at[i], shape))
            return routing->at[i].scheduler;
    return shape->spec->scheduler;
}

const struct route *routing_find(const struct routing *routing, sym scheduler)
{
    EACH (route, *routing)
        if (route->scheduler == scheduler)
            return route;
    return NULL;
}

usec routing_apply(const struct routing *routing, sym scheduler, struct settings *settings)
{
    const struct route *route = routing_find(routing, scheduler);
    if (route && route->qps > 0)
        settings_put(settings, SET_SCHEDULER_QPS, route->qps, FROM_POLICY);
    if (route && route->burst > 0)
        settings_put(settings, SET_SCHEDULER_BURST, route->burst, FROM_POLICY);
    return route ? route->cache_lag : 0;
}

void routing_check(const struct routing *routing, const struct catalog *catalog, struct notes *notes)
{
    EACH (route, *routing) {
        bool is_met = !route->has_conditions;
        for (size_t id = 0; id < catalog->shapes.len && !is_met; id++)
            is_met = routing_destination(routing, catalog->shapes.at[id]) == route->scheduler;
        notes_add(notes, NOTE_WARNING, !is_met, catalog_text(catalog, route->scheduler),
                  "schedulers get no pods, because no pod in the trace meets their conditions; check their "
                  "`selector` and `namespaces` in the Policy");
    }
}

static bool is_scheduler_image(const char *text)
{
    return strstr(text, "scheduler") && !strstr(text, "descheduler");
}

/* The value of --scheduler-name in a container's flags, or otherwise `name`.  NULL if the flags name a
 * configuration file. */
static const char *name_in_flags(struct value flags, const char *name)
{
    const char *previous = "";
    EACH_CHILD (item, flags) {
        const char *flag = value_text(item.value);
        if (starts_with(flag, "--config") || starts_with(flag, "--policy-config") ||
            starts_with(flag, "--scheduler-conf"))
            return NULL;
        if (name && same(previous, "--scheduler-name"))
            name = flag;
        else if (name && starts_with(flag, "--scheduler-name="))
            name = strchr(flag, '=') + 1;
        previous = flag;
    }
    return name;
}

const char *deployed_scheduler_name(struct value document)
{
    const char *name = text_at(document, "metadata.name");
    if (!same(text_at(document, "kind"), "Deployment") || !*name)
        return NULL;
    EACH_CHILD (container, value_at(document, "spec.template.spec.containers"))
        if (is_scheduler_image(text_at(container.value, "image")))
            return name_in_flags(value_at(container.value, "args"),
                                 name_in_flags(value_at(container.value, "command"), name));
    return NULL;
}
