#include "model/quota.h"

static bool has_priority_class(const struct selector *selector, sym name)
{
    const struct label class = { .value = name };
    return selector_matches(selector, &(struct labels){ .at = &class, .len = name != 0 });
}

static bool is_in_scope(const struct quota_scope *scope, const struct pod_spec *spec)
{
    switch (scope->name) {
    case SCOPE_TERMINATING:
        return spec->deadline != NEVER;
    case SCOPE_NOT_TERMINATING:
        return spec->deadline == NEVER;
    case SCOPE_BEST_EFFORT:
        return spec->quota_charge.best_effort;
    case SCOPE_NOT_BEST_EFFORT:
        return !spec->quota_charge.best_effort;
    case SCOPE_PRIORITY_CLASS:
        return has_priority_class(&scope->priority_class, spec->priority_class);
    case SCOPE_CROSS_NAMESPACE_AFFINITY:
        return spec->quota_charge.crosses_namespaces;
    default:
        return false;
    }
}

static bool covers(const struct object *quota, const struct shape *shape)
{
    EACH (scope, quota_spec_of(quota)->scopes)
        if (!is_in_scope(scope, shape->spec))
            return false;
    return quota->namespace == shape->namespace;
}

/* The number of a resource that every trace has, or FIRST_SCALAR for any other. */
static uint32_t standard_resource(const struct catalog *catalog, const struct quota_limit *limit)
{
    uint32_t resource = 0;
    while (resource < FIRST_SCALAR && catalog->resources.at[resource] != limit->resource)
        resource++;
    return resource;
}

static int64_t charge(const struct catalog *catalog, const struct quota_limit *limit,
                      const struct pod_spec *spec)
{
    if (limit->of_limits)
        return spec->quota_charge.limits[MIN(standard_resource(catalog, limit), RESOURCE_STORAGE)];
    EACH (need, spec->requests->needs)
        if (catalog->resources.at[need->resource] == limit->resource)
            return need->value;
    return 0;
}

bool quota_count(const struct catalog *catalog, const struct object *quota, const struct shape *shape,
                 int delta, int64_t *used)
{
    if (!covers(quota, shape))
        return false;
    /* Unsigned, so that absurd requests of pods that were never admitted cannot overflow. */
    EACH (limit, quota_spec_of(quota)->limits) {
        *used = (int64_t)((uint64_t)*used + (uint64_t)(delta * charge(catalog, limit, shape->spec)));
        used++;
    }
    return true;
}

/* A quota on CPU or memory admits only pods whose containers all state that value. */
static bool lacks_value(const struct catalog *catalog, const struct quota_limit *limit,
                        const struct pod_spec *spec)
{
    uint32_t resource = standard_resource(catalog, limit);
    return resource <= RESOURCE_MEMORY &&
           (limit->of_limits ? spec->quota_charge.lacks_limit : spec->quota_charge.lacks_request)[resource];
}

bool quota_refuses(const struct catalog *catalog, const struct object *quota, const int64_t *used,
                   const struct shape *shape, struct text *why)
{
    const struct quota_spec *spec = quota_spec_of(quota);
    if (!covers(quota, shape))
        return false;
    EACH (limit, spec->limits) {
        if (lacks_value(catalog, limit, shape->spec)) {
            text_format(
                why,
                "the quota limits %s, so each container must state it, or a LimitRange must give a default",
                catalog_text(catalog, limit->key));
            return true;
        }
    }
    EACH (limit, spec->limits) {
        int64_t asked = charge(catalog, limit, shape->spec);
        int64_t in_use = used[limit - spec->limits.at];
        uint32_t unit = standard_resource(catalog, limit);
        if (asked > 0 && in_use > limit->hard - asked) {
            text_format(why, "the quota allows %s of %s, %s were in use, and the pod needs %s",
                        quantity_text(unit, (double)limit->hard).text, catalog_text(catalog, limit->key),
                        quantity_text(unit, (double)in_use).text, quantity_text(unit, (double)asked).text);
            return true;
        }
    }
    return false;
}
