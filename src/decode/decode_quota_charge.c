/* decode_quota_charge.c - a pod's limits, and the other facts by which a ResourceQuota judges it */
#include "base/text.h"
#include "decode/decode.h"

static struct value stated(struct value holder, const char *path, const char *resource)
{
    return value_get(value_at(holder, path), resource);
}

/* In thousandths, or 0 if it is not stated. */
static int64_t amount_at(struct decoder *decoder, struct value holder, const char *path, const char *resource)
{
    struct value value = stated(holder, path, resource);
    return value_exists(value) ? decode_quantity(decoder, resource, value_text(value)) : 0;
}

static int64_t add(int64_t a, int64_t b)
{
    return MIN(a + b, LARGEST_QUANTITY);
}

/* Limits add up as requests do: the larger of the running pod's sum and its peak during the init containers.
 */
static int64_t pod_limit(struct decoder *decoder, struct value spec, const char *resource)
{
    int64_t running = 0;
    int64_t peak = 0;
    EACH_CHILD (init, value_at(spec, "initContainers")) {
        int64_t with_sidecars = add(running, amount_at(decoder, init.value, "resources.limits", resource));
        if (same(text_at(init.value, "restartPolicy"), "Always"))
            running = with_sidecars;
        peak = MAX(peak, with_sidecars);
    }
    EACH_CHILD (container, value_at(spec, "containers"))
        running = add(running, amount_at(decoder, container.value, "resources.limits", resource));
    int64_t pod_level = amount_at(decoder, spec, "resources.limits", resource);
    int64_t limit = pod_level ? pod_level : MAX(running, peak);
    return limit ? add(limit, amount_at(decoder, spec, "overhead", resource)) : 0;
}

static void read_containers(struct decoder *decoder, struct value containers, bool must_state,
                            struct quota_charge *charge)
{
    EACH_CHILD (container, containers) {
        for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
            const char *name = catalog_resource_name(decoder->catalog, resource);
            bool has_limit = value_exists(stated(container.value, "resources.limits", name));
            bool has_request = has_limit || value_exists(stated(container.value, "resources.requests", name));
            charge->lacks_limit[resource] |= must_state && !has_limit;
            charge->lacks_request[resource] |= must_state && !has_request;
            charge->best_effort &= !amount_at(decoder, container.value, "resources.requests", name) &&
                                   !amount_at(decoder, container.value, "resources.limits", name);
        }
    }
}

static bool names_namespaces(struct value term)
{
    return value_length(value_at(term, "namespaces")) || value_exists(value_at(term, "namespaceSelector"));
}

static bool crosses_namespaces(struct value affinity)
{
    bool crosses = false;
    EACH_CHILD (term, value_at(affinity, REQUIRED))
        crosses |= names_namespaces(term.value);
    EACH_CHILD (weighted, value_at(affinity, PREFERRED))
        crosses |= names_namespaces(value_at(weighted.value, "podAffinityTerm"));
    return crosses;
}

struct quota_charge decode_quota_charge(struct decoder *decoder, struct value spec)
{
    bool pod_level = value_length(value_at(spec, "resources.requests")) ||
                     value_length(value_at(spec, "resources.limits"));
    struct quota_charge charge = {
        .best_effort = !pod_level,
        .crosses_namespaces = crosses_namespaces(value_at(spec, "affinity.podAffinity")) ||
                              crosses_namespaces(value_at(spec, "affinity.podAntiAffinity")),
    };
    read_containers(decoder, value_at(spec, "initContainers"), !pod_level, &charge);
    read_containers(decoder, value_at(spec, "containers"), !pod_level, &charge);
    for (uint32_t resource = 0; resource < LIMITED_RESOURCES; resource++)
        charge.limits[resource] = quantity_scale(
            resource, pod_limit(decoder, spec, catalog_resource_name(decoder->catalog, resource)));
    return charge;
}
