#include "input/prometheus/container_usage.h"

#include <math.h>

#include "base/hash.h"
#include "input/prometheus/names.h"

/* Nothing is known about a longer time between two samples. */
#define LONGEST_STEP HOUR

enum { GENERATED_SUFFIX = 5, LONGEST_GENERATED_NAME = 63 };

struct period {
    usec from, to;
};

/* The sums are whole numbers, so they do not depend on the order of the input. */
struct usage_minute {
    uint64_t stem;
    usec start;
    double sums[USAGE_RESOURCES]; /* of the amount times the milliseconds for which it held */
    struct period covered[USAGE_RESOURCES];
};

/* The last sample of one series. */
struct usage_cursor {
    uint64_t stem;
    uint32_t container, resource;
    usec time;
    double value;
};

/* The times for which one resource of one container has been counted, so that a second scraper adds nothing.
 */
struct counted_periods {
    VEC(struct period) periods;
};

static uint64_t stem_of(const char *namespace, const char *pod)
{
    const char *dash = strrchr(pod, '-');
    size_t size = strlen(pod);
    if (size == LONGEST_GENERATED_NAME)
        size -= GENERATED_SUFFIX;
    else if (dash)
        size = (size_t)(dash - pod);
    return hash_mix(hash_text(namespace), hash_bytes(pod, size));
}

/* Before Kubernetes 1.16, the labels were pod_name and container_name. */
static const char *either_label(const series_labels *labels, const char *name, const char *old_name)
{
    const char *value = exported_label(labels, name);
    return *value ? value : series_label(labels, old_name);
}

bool container_usage_select(struct container_usage *usage, const series_labels *labels, bool is_cpu)
{
    const char *namespace = exported_label(labels, "namespace");
    const char *pod = either_label(labels, "pod", "pod_name");
    const char *container = either_label(labels, "container", "container_name");
    if (!*pod || !*container || same(container, "POD"))
        return false;
    uint64_t series = 0;
    EACH (label, *labels)
        series += hash_mix(hash_text(label->name), hash_text(label->value));
    uint64_t key = hash_mix(hash_mix(hash_text(namespace), hash_text(pod)), hash_text(container) + is_cpu);
    if (map_index(&usage->container_index, key) == NONE) {
        map_set_index(&usage->container_index, key, usage->containers.len);
        vec_push(usage->containers, (struct counted_periods){ 0 });
    }
    if (map_index(&usage->cursor_index, series) == NONE) {
        map_set_index(&usage->cursor_index, series, usage->cursors.len);
        vec_push(usage->cursors,
                 (struct usage_cursor){ stem_of(namespace, pod), map_index(&usage->container_index, key),
                                        is_cpu ? RESOURCE_CPU : RESOURCE_MEMORY, NEVER, 0 });
    }
    usage->current = map_index(&usage->cursor_index, series);
    return true;
}

/* Return the part of the period that has not been counted, and count it. */
static struct period claim(struct counted_periods *counted, struct period period)
{
    struct period *adjacent = NULL;
    EACH (known, counted->periods) {
        if (known->from <= period.from && period.from <= known->to) {
            period.from = known->to;
            adjacent = known;
        } else if (known->from < period.to && period.from < known->from) {
            period.to = known->from;
        }
    }
    if (period.from < period.to && adjacent)
        adjacent->to = period.to;
    else if (period.from < period.to)
        vec_push(counted->periods, period);
    return period;
}

static struct usage_minute *find_minute(struct container_usage *usage, uint64_t stem, usec start)
{
    uint64_t key = hash_mix(stem, (uint64_t)start);
    if (map_index(&usage->minute_index, key) == NONE) {
        map_set_index(&usage->minute_index, key, usage->minutes.len);
        vec_push(usage->minutes,
                 (struct usage_minute){ stem, start, .covered = { { NEVER, 0 }, { NEVER, 0 } } });
    }
    return vec_address(usage->minutes, map_index(&usage->minute_index, key));
}

static void add_to_minute(struct usage_minute *minute, uint32_t resource, double sum, struct period period)
{
    struct period *covered = &minute->covered[resource];
    minute->sums[resource] += sum;
    *covered = (struct period){ MIN(covered->from, period.from), MAX(covered->to, period.to) };
}

void container_usage_add(struct container_usage *usage, usec time, double value)
{
    struct usage_cursor *cursor = vec_address(usage->cursors, usage->current);
    struct usage_cursor before = *cursor;
    cursor->time = time;
    cursor->value = value;
    if (time <= before.time || time - before.time > LONGEST_STEP)
        return;
    /* A counter that falls has started again from 0. */
    double used = value < before.value ? value : value - before.value;
    double amount =
        cursor->resource == RESOURCE_CPU ? 1000 * used / seconds(time - before.time) : before.value;
    struct period rest =
        claim(vec_address(usage->containers, cursor->container), (struct period){ before.time, time });
    while (rest.from < rest.to) {
        usec start = round_down(rest.from, MINUTE);
        struct period part = { rest.from, MIN(rest.to, start + MINUTE) };
        add_to_minute(find_minute(usage, cursor->stem, start), cursor->resource,
                      round(amount * 1000 * seconds(part.to - part.from)), part);
        rest.from = part.to;
    }
}

/* The name of the service that the pod belongs to, or 0. */
static sym service_of(struct catalog *catalog, const struct write *pod, const struct map *services)
{
    const char *kind = catalog_text(catalog, pod->owner_kind);
    const char *owner = catalog_text(catalog, pod->owner_name);
    const char *dash = strrchr(owner, '-');
    if (same(kind, "ReplicaSet") && dash) {
        sym deployment = symbols_intern_bytes(&catalog->symbols, owner, (size_t)(dash - owner));
        if (map_get(services, key_pair(pod->namespace, deployment)))
            return deployment;
    }
    return is_one_of(kind, "ReplicaSet StatefulSet DaemonSet") ? pod->owner_name : 0;
}

/* Map each stem to the namespace and the name of its service. */
static struct map find_services(struct trace *trace)
{
    struct catalog *catalog = &trace->catalog;
    struct map deployments = { 0 };
    struct map services = { 0 };
    EACH (write, trace->writes)
        if (write->kind == KIND_DEPLOYMENT)
            map_set(&deployments, key_pair(write->namespace, write->name), 1);
    EACH (write, trace->writes) {
        sym service = write->kind == KIND_POD ? service_of(catalog, write, &deployments) : 0;
        if (service)
            map_set(&services,
                    stem_of(catalog_text(catalog, write->namespace), catalog_text(catalog, write->name)),
                    (int64_t)key_pair(write->namespace, service));
    }
    map_release(&deployments);
    return services;
}

size_t container_usage_add_rows(const struct container_usage *usage, struct trace *trace)
{
    struct map services = usage->minutes.len ? find_services(trace) : (struct map){ 0 };
    struct container_usage by_service = { 0 };
    EACH (minute, usage->minutes) {
        uint64_t service = (uint64_t)map_get(&services, minute->stem);
        for (uint32_t resource = 0; service && resource < USAGE_RESOURCES; resource++)
            add_to_minute(find_minute(&by_service, service, minute->start), resource, minute->sums[resource],
                          minute->covered[resource]);
    }
    EACH (minute, by_service.minutes) {
        struct usage_row row = { .time = minute->start,
                                 .namespace = (sym)(minute->stem >> 32),
                                 .workload = (sym)minute->stem,
                                 .dated = true };
        for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
            struct period covered = minute->covered[resource];
            row.amounts[resource] =
                covered.from < covered.to
                    ? llround(
                          fmin(minute->sums[resource] / 1000 / seconds(covered.to - covered.from), 0x1p52))
                    : USAGE_UNKNOWN;
        }
        vec_push(trace->usage.rows, row);
    }
    size_t rows = by_service.minutes.len;
    container_usage_release(&by_service);
    map_release(&services);
    return rows;
}

void container_usage_release(struct container_usage *usage)
{
    EACH (container, usage->containers)
        vec_release(container->periods);
    vec_release(usage->minutes);
    vec_release(usage->cursors);
    vec_release(usage->containers);
    map_release(&usage->minute_index);
    map_release(&usage->cursor_index);
    map_release(&usage->container_index);
}
