/* limit_range_bounds.c - finds the pod specs that a LimitRange's min, max or maxLimitRequestRatio forbids */
#include "base/hash.h"
#include "base/text.h"
#include "input/history/admission.h"

enum { UNSTATED = -1 };

/* A container's or a pod's values for one resource, in thousandths. */
struct resource_values {
    int64_t request, limit;
};

struct bounds_check {
    struct decoder *decoder;
    const json_t *range; /* one entry of spec.limits */
    struct text *why;
};

static int64_t quantity_in(struct decoder *decoder, const json_t *holder, const char *key,
                           const char *resource)
{
    const char *text = json_string_value(json_object_get(json_object_get(holder, key), resource));
    return text ? decode_quantity(decoder, resource, text) : UNSTATED;
}

static struct resource_values values_of(struct decoder *decoder, const json_t *container,
                                        const char *resource)
{
    const json_t *resources = json_object_get(container, "resources");
    return (struct resource_values){ quantity_in(decoder, resources, "requests", resource),
                                     quantity_in(decoder, resources, "limits", resource) };
}

static int64_t add(int64_t a, int64_t b)
{
    return a == UNSTATED || b == UNSTATED ? MAX(a, b) : MIN(a + b, LARGEST_QUANTITY);
}

/* The sum over the containers that keep running, or the largest init container if that is more. */
static struct resource_values values_of_pod(struct decoder *decoder, const json_t *spec, const char *resource)
{
    struct resource_values sum = { UNSTATED, UNSTATED };
    struct resource_values peak = sum;
    size_t inits = json_array_size(json_object_get(spec, "initContainers"));
    for (size_t i = 0; i < inits + json_array_size(json_object_get(spec, "containers")); i++) {
        const json_t *container = i < inits ? json_array_get(json_object_get(spec, "initContainers"), i)
                                            : json_array_get(json_object_get(spec, "containers"), i - inits);
        struct resource_values own = values_of(decoder, container, resource);
        struct resource_values running = { add(sum.request, own.request), add(sum.limit, own.limit) };
        peak = (struct resource_values){ MAX(peak.request, running.request), MAX(peak.limit, running.limit) };
        if (i >= inits || json_object_get(container, "restartPolicy"))
            sum = running;
    }
    return peak;
}

static bool breaks(const char *bound, int64_t allowed, struct resource_values values)
{
    if (same(bound, "min"))
        return values.request < allowed || (values.limit != UNSTATED && values.limit < allowed);
    if (same(bound, "max"))
        return values.limit == UNSTATED || MAX(values.limit, values.request) > allowed;
    return values.request <= 0 || values.limit <= 0 ||
           1000 * (double)values.limit / (double)values.request > (double)allowed;
}

/* `subject` is a container, or else a pod's spec. */
static void check_subject(const struct bounds_check *check, const json_t *subject, bool is_pod)
{
    static const char *const bounds[] = { "min", "max", "maxLimitRequestRatio" };
    for (size_t i = 0; i < ARRAY_LEN(bounds); i++) {
        const char *resource;
        json_t *allowed;
        json_object_foreach(json_object_get(check->range, bounds[i]), resource, allowed)
        {
            struct resource_values values =
                (is_pod ? values_of_pod : values_of)(check->decoder, subject, resource);
            if (check->why->len == 0 && json_is_string(allowed) &&
                breaks(bounds[i], quantity_in(check->decoder, check->range, bounds[i], resource), values))
                text_format(check->why,
                            "the LimitRange's %s of %s for a %s is %s, and the pod does not keep to it",
                            bounds[i], resource, is_pod ? "pod" : "container", json_string_value(allowed));
        }
    }
}

static void check_range(const struct bounds_check *check, const json_t *spec)
{
    static const char *const lists[] = { "containers", "initContainers" };
    const char *type = json_string_value(json_object_get(check->range, "type"));
    if (type && same(type, "Pod"))
        check_subject(check, spec, true);
    for (size_t list = 0; type && same(type, "Container") && list < ARRAY_LEN(lists); list++)
        for (size_t i = 0; i < json_array_size(json_object_get(spec, lists[list])); i++)
            check_subject(check, json_array_get(json_object_get(spec, lists[list]), i), false);
}

void admission_check_bounds(struct admission *admission, sym namespace, sym text)
{
    struct catalog *catalog = &admission->trace->catalog;
    struct text why = { 0 };
    EACH (each, admission->defaults) {
        if ((*each)->kind != KIND_LIMIT_RANGE || (*each)->namespace != namespace || why.len)
            continue;
        json_t *spec = json_loads(catalog_text(catalog, text), 0, NULL);
        json_t *body = json_loads(catalog_text(catalog, (*each)->body), 0, NULL);
        const json_t *ranges = json_object_get(json_object_get(body, "spec"), "limits");
        for (size_t i = 0; i < json_array_size(ranges); i++)
            check_range(&(struct bounds_check){ admission->decoder, json_array_get(ranges, i), &why }, spec);
        json_decref(body);
        json_decref(spec);
        if (why.len == 0)
            continue;
        struct forbidden_spec forbidden = {
            catalog_intern(catalog, catalog_full_name(catalog, namespace, (*each)->name).text),
            catalog_intern(catalog, text_string(&why))
        };
        map_set_pointer(&admission->trace->demand.forbidden_specs, key_pair(namespace, text),
                        arena_copy(&catalog->arena, &forbidden, sizeof forbidden));
    }
    text_release(&why);
}
