/* decode_requests.c - compute a pod's effective resource requests and limits
 *
 * They come from its containers, sidecars, pod-level resources and overhead.  Sums are exact in thousandths,
 * and are rounded once for the whole pod, as in Kubernetes. */
#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"

enum { UNSTATED = -1 };

/* The requests, in thousandths, that the NodeResourcesFit score assumes for a container that states no CPU or
 * no memory. */
static const int64_t default_request[2] = { 100, (int64_t)209715200 * 1000 };

struct resource_query {
    struct decoder *decoder;
    struct value spec;
    const char *resource;
};

static int64_t add(int64_t a, int64_t b)
{
    return MIN(MAX(a, 0) + MAX(b, 0), LARGEST_QUANTITY);
}

static int64_t stated(const struct resource_query *query, struct value from, const char *path)
{
    struct value value = value_get(value_at(from, path), query->resource);
    return value_exists(value) ? decode_quantity(query->decoder, query->resource, value_text(value))
                               : UNSTATED;
}

static int64_t container_request(const struct resource_query *query, struct value container, int64_t fallback)
{
    int64_t limit = stated(query, container, "resources.limits");
    int64_t request = stated(query, container, "resources.requests");
    if (request != UNSTATED)
        return request;
    return limit != UNSTATED ? limit : fallback;
}

/* The larger of the running pod's request and its peak while init containers run.  UNSTATED if no container
 * names the resource. */
static int64_t containers_request(const struct resource_query *query, int64_t fallback)
{
    int64_t running = 0;
    int64_t peak = 0;
    bool named = false;
    EACH_CHILD (init, value_at(query->spec, "initContainers")) {
        int64_t request = container_request(query, init.value, fallback);
        int64_t with_sidecars = add(running, request);
        named |= request != UNSTATED;
        if (same(text_at(init.value, "restartPolicy"), "Always"))
            running = with_sidecars;
        peak = MAX(peak, with_sidecars);
    }
    EACH_CHILD (container, value_at(query->spec, "containers")) {
        int64_t request = container_request(query, container.value, fallback);
        named |= request != UNSTATED;
        running = add(running, request);
    }
    return named ? MAX(running, peak) : UNSTATED;
}

static int64_t pod_level_request(const struct resource_query *query)
{
    bool hugepages = starts_with(query->resource, "hugepages-");
    if (!hugepages && !is_one_of(query->resource, "cpu memory"))
        return UNSTATED;
    int64_t request = stated(query, query->spec, "resources.requests");
    if (request != UNSTATED || value_length(value_at(query->spec, "resources.limits")) == 0)
        return request;
    int64_t containers = hugepages ? UNSTATED : containers_request(query, UNSTATED);
    return containers != UNSTATED ? containers : stated(query, query->spec, "resources.limits");
}

static int64_t with_overhead(const struct resource_query *query, uint32_t resource, int64_t milli)
{
    return quantity_scale(resource, add(milli, stated(query, query->spec, "overhead")));
}

static void collect_names(struct decoder *decoder, index_vec *resources, struct value map)
{
    EACH_CHILD (entry, map) {
        const char *name = entry.key;
        if (!strchr(name, '/') && !is_one_of(name, "cpu memory ephemeral-storage") &&
            !starts_with(name, "hugepages-") && !starts_with(name, "attachable-volumes-"))
            decode_fail(decoder, name,
                        "\"%s\" is not a resource; write cpu, memory, ephemeral-storage, hugepages-SIZE, or "
                        "a name with a domain such as nvidia.com/gpu",
                        name);
        uint32_t resource = decode_resource(decoder, name);
        index_vec_remove(resources, resource);
        vec_push(*resources, resource);
    }
}

static void collect_requests_and_limits(struct decoder *decoder, index_vec *resources,
                                        struct value pod_or_container)
{
    collect_names(decoder, resources, value_at(pod_or_container, "resources.requests"));
    collect_names(decoder, resources, value_at(pod_or_container, "resources.limits"));
}

static int by_name(const void *a, const void *b, void *catalog)
{
    return strcmp(catalog_resource_name(catalog, *(const uint32_t *)a),
                  catalog_resource_name(catalog, *(const uint32_t *)b));
}

static index_vec named_resources(struct decoder *decoder, struct value spec)
{
    index_vec resources = { 0 };
    EACH_CHILD (container, value_at(spec, "containers"))
        collect_requests_and_limits(decoder, &resources, container.value);
    EACH_CHILD (container, value_at(spec, "initContainers"))
        collect_requests_and_limits(decoder, &resources, container.value);
    collect_requests_and_limits(decoder, &resources, spec);
    collect_names(decoder, &resources, value_at(spec, "overhead"));
    if (resources.len >= MOST_RESOURCES_IN_POD) {
        decode_fail(decoder, "resources",
                    "the pod names %zu resources, and podsim supports up to %d; remove some", resources.len,
                    MOST_RESOURCES_IN_POD - 1);
        resources.len = 0;
    }
    vec_sort_with(resources, by_name, decoder->catalog);
    return resources;
}

/* What a pod on a node counts for in the score, in releases that take a sidecar for an init container there.
 * An init container counts with the sidecars before it, and gets the default only if none of them states a
 * request. */
static int64_t scored_without_sidecars(const struct resource_query *query, uint32_t resource)
{
    int64_t sidecars = UNSTATED;
    int64_t peak = 0;
    int64_t running = 0;
    EACH_CHILD (init, value_at(query->spec, "initContainers")) {
        int64_t own = container_request(query, init.value, UNSTATED);
        int64_t together = own == UNSTATED ? sidecars : add(sidecars, own);
        if (same(text_at(init.value, "restartPolicy"), "Always"))
            sidecars = together;
        peak = MAX(peak, together == UNSTATED ? default_request[resource] : together);
    }
    EACH_CHILD (container, value_at(query->spec, "containers"))
        running = add(running, container_request(query, container.value, default_request[resource]));
    return with_overhead(query, resource, MAX(running, peak));
}

/* NodeResourcesFit ignores pod-level requests when it scores the pod being scheduled, but counts them once
 * that pod is on a node. */
static void decode_scored(struct decoder *decoder, struct value spec, struct requests *requests)
{
    bool pod_level = value_length(value_at(spec, "resources.requests")) ||
                     value_length(value_at(spec, "resources.limits"));
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
        struct resource_query query = { decoder, spec, catalog_resource_name(decoder->catalog, resource) };
        int64_t incoming =
            with_overhead(&query, resource, containers_request(&query, default_request[resource]));
        bool named = pod_level_request(&query) != UNSTATED ||
                     containers_request(&query, UNSTATED) != UNSTATED ||
                     stated(&query, spec, "overhead") != UNSTATED;
        requests->scored_incoming[resource] = incoming;
        requests->scored_resident[resource] =
            pod_level && named ? amount_of(requests->needs, resource) : incoming;
        if (value_length(value_at(spec, "initContainers")))
            requests->scored_sidecars[resource] = incoming - scored_without_sidecars(&query, resource);
    }
}

const struct requests *decode_requests(struct decoder *decoder, struct value spec)
{
    struct catalog *catalog = decoder->catalog;
    struct amount needs[MOST_RESOURCES_IN_POD];
    struct requests requests = { .needs = { needs, 0 } };
    index_vec resources = named_resources(decoder, spec);
    EACH (resource, resources) {
        struct resource_query query = { decoder, spec, catalog_resource_name(catalog, *resource) };
        int64_t containers = containers_request(&query, UNSTATED);
        int64_t pod_level = pod_level_request(&query);
        int64_t value = with_overhead(&query, *resource, pod_level != UNSTATED ? pod_level : containers);
        if (same(query.resource, GPU_MILLI))
            requests.gpu_milli = value =
                value < WHOLE_GPU ? value : (value + WHOLE_GPU - 1) / WHOLE_GPU * WHOLE_GPU;
        if (value > 0)
            needs[requests.needs.len++] = (struct amount){ *resource, value };
    }
    vec_release(resources);
    needs[requests.needs.len++] = (struct amount){ RESOURCE_PODS, 1 };
    decode_scored(decoder, spec, &requests);

    uint64_t key = MEMO_REQUESTS;
    EACH (need, requests.needs)
        key = hash_mix(hash_mix(key, need->resource), (uint64_t)need->value);
    for (size_t i = 0; i < 2; i++)
        key =
            hash_mix(hash_mix(key, (uint64_t)requests.scored_incoming[i]),
                     hash_mix((uint64_t)requests.scored_resident[i], (uint64_t)requests.scored_sidecars[i]));
    if (!map_pointer(&catalog->decoded, key)) {
        requests.id = catalog->requests_count++;
        requests.needs.at = arena_copy(&catalog->arena, needs, requests.needs.len * sizeof *needs);
        map_set_pointer(&catalog->decoded, key, arena_copy(&catalog->arena, &requests, sizeof requests));
    }
    return map_pointer(&catalog->decoded, key);
}

/* The CPU and memory limits of the running pod.  If some container has a limit, a container without one
 * counts with its request. */
void decode_limits(struct decoder *decoder, struct value spec, int64_t limits[2])
{
    static const char *const lists[] = { "containers", "initContainers" };
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
        struct resource_query query = { decoder, spec, catalog_resource_name(decoder->catalog, resource) };
        int64_t sum = 0;
        bool limited = false;
        for (size_t list = 0; list < ARRAY_LEN(lists); list++) {
            EACH_CHILD (container, value_at(spec, lists[list])) {
                if (list > 0 && !same(text_at(container.value, "restartPolicy"), "Always"))
                    continue;
                int64_t limit = stated(&query, container.value, "resources.limits");
                limited |= limit != UNSTATED;
                sum = add(sum, MAX(limit, stated(&query, container.value, "resources.requests")));
            }
        }
        int64_t pod_level = stated(&query, spec, "resources.limits");
        if (limited || pod_level != UNSTATED)
            limits[resource] = with_overhead(&query, resource, pod_level != UNSTATED ? pod_level : sum);
    }
}
