#include "input/prometheus/store.h"

#include <math.h>

#include "base/hash.h"
#include "input/prometheus/names.h"

#define CLUSTER_LABELS                                                                                       \
    "cluster cluster_name clusterName cluster_id k8s_cluster k8s_cluster_name kubernetes_cluster"
#define TARGET_LABELS "instance job replica prometheus prometheus_replica __replica__"
#define LARGEST_VALUE 0x1p52

enum { MOST_NAMED_CLUSTERS = 8 };

/* Where the samples of the series that was last announced go. */
struct current_series {
    enum { TO_NOTHING, TO_OBJECT, TO_USAGE, TO_RENEWAL } destination;
    const struct metric_type *type;
    uint32_t object, clock;
    VEC(struct series) keys; /* without spans; a stored series is made only once it has a sample */
    index_vec series;
    sym first_namespace; /* its labels, if it gives the creation of kube-system */
};

void write_metric_name(const struct metric_group *group, const struct metric_type *type, struct text *out)
{
    text_format(out, "%s%s%s", group->prefix, *type->name ? "_" : "", type->name);
}

struct metric_store *metric_store_create(const struct series_selector *selector)
{
    struct metric_store *store = NEW(struct metric_store, 1);
    struct text name = { 0 };
    store->selector = selector;
    store->current = NEW(struct current_series, 1);
    for (uint32_t group = 0; group < metric_group_count; group++) {
        for (uint32_t type = 0; type < metric_groups[group].count; type++) {
            text_reset(&name);
            write_metric_name(&metric_groups[group], &metric_groups[group].types[type], &name);
            map_set(&store->types, hash_text(text_string(&name)), (int64_t)key_pair(group + 1, type));
        }
    }
    text_release(&name);
    return store;
}

void metric_store_destroy(struct metric_store *store)
{
    if (!store)
        return;
    struct map *const maps[] = { &store->scrapes,      &store->intervals,    &store->types,
                                 &store->object_index, &store->series_index, &store->clock_index };
    for (size_t i = 0; i < ARRAY_LEN(maps); i++)
        map_release(maps[i]);
    EACH (object, store->objects)
        vec_release(object->series);
    EACH (series, store->series)
        vec_release(series->spans);
    vec_release(store->objects);
    vec_release(store->series);
    vec_release(store->clocks);
    vec_release(store->clusters);
    vec_release(store->first_namespaces);
    vec_release(store->current->keys);
    vec_release(store->current->series);
    free(store->current);
    container_usage_release(&store->usage);
    symbols_release(&store->symbols);
    free(store);
}

static void note_cluster(struct metric_store *store, const series_labels *labels)
{
    EACH (label, *labels) {
        if (!*label->value || !strstr(label->name, "cluster") || !is_one_of(label->name, CLUSTER_LABELS))
            continue;
        sym cluster = symbols_format(&store->symbols, "%s=\"%.60s\"", label->name, label->value);
        bool is_known = false;
        EACH (known, store->clusters)
            is_known |= *known == cluster;
        if (!is_known && store->clusters.len < (size_t)4 * MOST_NAMED_CLUSTERS)
            vec_push(store->clusters, cluster);
    }
}

static int refuse_clusters(const struct metric_store *store, const sym *names, size_t count,
                           struct error *err)
{
    struct text list = { 0 };
    for (size_t i = 0; i < MIN(count, MOST_NAMED_CLUSTERS); i++)
        text_format(&list, "%s%s", i ? ", " : "", symbols_text(&store->symbols, names[i]));
    error_format(err,
                 "the metrics are of several clusters: %.700s%s; pick one with `podsim import --selector "
                 "LABEL=VALUE`",
                 text_string(&list), count > MOST_NAMED_CLUSTERS ? " and more" : "");
    text_release(&list);
    return -1;
}

int metric_store_check_one_cluster(const struct metric_store *store, struct error *err)
{
    EACH (cluster, store->clusters) {
        const char *text = symbols_text(&store->symbols, *cluster);
        for (const sym *other = store->clusters.at; other < cluster; other++)
            if (strncmp(text, symbols_text(&store->symbols, *other), strcspn(text, "=") + 1) == 0)
                return refuse_clusters(store, store->clusters.at, store->clusters.len, err);
    }
    return store->first_namespaces.len > 1
               ? refuse_clusters(store, store->first_namespaces.at, store->first_namespaces.len, err)
               : 0;
}

static sym labels_as_text(struct metric_store *store, const series_labels *labels)
{
    struct text text = { 0 };
    EACH (label, *labels)
        if (!is_one_of(label->name, METRIC_NAME_LABEL " namespace exported_namespace"))
            text_format(&text, "%s%s=\"%.60s\"", text.len ? "," : "", label->name, label->value);
    sym symbol = symbols_format(&store->symbols, "{%.300s}", text_string(&text));
    text_release(&text);
    return symbol;
}

static uint64_t object_key(enum kind kind, sym namespace, sym name, sym uid)
{
    return hash_mix(hash_mix(key_pair(kind, uid), 0), key_pair(namespace, name));
}

static uint32_t find_object(struct metric_store *store, struct observed_object object)
{
    uint64_t key = object_key(object.kind, object.namespace, object.name, object.uid);
    if (map_index(&store->object_index, key) == NONE) {
        map_set_index(&store->object_index, key, store->objects.len);
        vec_push(store->objects, object);
    }
    return map_index(&store->object_index, key);
}

static uint32_t find_clock(struct metric_store *store, const series_labels *labels,
                           const struct metric_type *type)
{
    uint64_t target = 0;
    EACH (label, *labels)
        if (strchr("ijrp_", *label->name) && is_one_of(label->name, TARGET_LABELS))
            target += hash_mix(hash_text(label->name), hash_text(label->value));
    uint64_t key = hash_mix(target, (uintptr_t)type);
    if (map_index(&store->clock_index, key) == NONE) {
        map_set_index(&store->clock_index, key, store->clocks.len);
        vec_push(store->clocks, (struct scrape_clock){ target, NEVER, UNTIMED });
    }
    return map_index(&store->clock_index, key);
}

/* Kubernetes allows only ASCII in all that podsim keeps.  Set *is_valid to false for anything else. */
static sym keep(struct metric_store *store, const char *text, bool *is_valid)
{
    for (const char *at = text; *at; at++)
        *is_valid &= *at >= ' ' && *at <= '~';
    return symbols_intern(&store->symbols, text);
}

static void set_keys(struct metric_store *store, const series_labels *labels, bool *is_valid)
{
    struct current_series *current = store->current;
    const struct metric_type *type = current->type;
    struct series key = { .family = type->family };
    current->keys.len = current->series.len = 0;
    if (type->flags & METRIC_IS_MAP) {
        EACH (label, *labels)
            if (*label->value && starts_with(label->name, type->labels[0]))
                vec_push(
                    current->keys,
                    (struct series){ type->family,
                                     .labels = { keep(store, label->name + strlen(type->labels[0]), is_valid),
                                                 keep(store, label->value, is_valid) } });
        return;
    }
    for (size_t i = 0; i < KEPT_LABELS && type->labels[i]; i++) {
        bool is_implied = i == 0 && (type->flags & METRIC_IMPLIES_LABEL);
        const char *value = is_implied ? type->labels[i] : exported_label(labels, type->labels[i]);
        key.labels[i] =
            keep(store, *value && (type->flags & METRIC_HAS_FREE_LABELS) ? "set" : value, is_valid);
    }
    vec_push(current->keys, key);
}

static int select_object(struct metric_store *store, const struct metric_group *group,
                         const series_labels *labels, struct error *err)
{
    struct current_series *current = store->current;
    const char *name = exported_label(labels, group->name_label);
    struct observed_object object = { .kind = group->kind, .last_seen = INT64_MIN };
    bool is_valid = true;
    object.name = keep(store, name, &is_valid);
    if (kind_has(group->kind, KIND_NAMESPACED))
        object.namespace = keep(store, exported_label(labels, "namespace"), &is_valid);
    if (group->kind == KIND_POD)
        object.uid = keep(store, exported_label(labels, "uid"), &is_valid);
    set_keys(store, labels, &is_valid);
    if (!is_valid)
        return error_set(
            err, "a label of %s has characters that Kubernetes does not allow; save the metrics again",
            series_label(labels, METRIC_NAME_LABEL));
    if (!*name)
        return error_set(
            err, "a series of %s has no label \"%s\"; query the metric by its name alone, without sum()",
            series_label(labels, METRIC_NAME_LABEL), group->name_label);
    current->destination = TO_OBJECT;
    current->object = find_object(store, object);
    current->clock = find_clock(store, labels, current->type);
    bool is_first_namespace =
        group->kind == KIND_NAMESPACE && current->type->family == FAMILY_CREATED && same(name, "kube-system");
    current->first_namespace = is_first_namespace ? labels_as_text(store, labels) : 0;
    return 0;
}

static int select_series(void *context, const series_labels *labels, struct error *err)
{
    struct metric_store *store = context;
    struct current_series *current = store->current;
    const char *name = series_label(labels, METRIC_NAME_LABEL);
    bool is_usage = same(name, CPU_USAGE_METRIC) || same(name, MEMORY_USAGE_METRIC);
    uint64_t position = (uint64_t)map_get(&store->types, hash_text(name));
    current->destination = TO_NOTHING;
    store->all_series++;
    store->relevant_series += is_usage || starts_with(name, "kube_");
    if (store->selector && !series_selector_matches(store->selector, labels))
        return 0;
    if (position || is_usage)
        note_cluster(store, labels);
    if (is_usage && container_usage_select(&store->usage, labels, same(name, CPU_USAGE_METRIC)))
        current->destination = TO_USAGE;
    if (same(name, "kube_lease_renew_time"))
        current->destination = TO_RENEWAL;
    if (!position)
        return 0;
    const struct metric_group *group = &metric_groups[(position >> 32) - 1];
    current->type = &group->types[(uint32_t)position];
    return select_object(store, group, labels, err);
}

static uint32_t find_series(struct metric_store *store, uint32_t object, const struct series *series)
{
    uint64_t key =
        hash_mix(key_pair(object, series->family), hash_bytes(series->labels, sizeof series->labels));
    if (map_index(&store->series_index, key) == NONE) {
        map_set_index(&store->series_index, key, store->series.len);
        struct observed_object *owner = vec_address(store->objects, object);
        vec_push(owner->series, (uint32_t)store->series.len);
        vec_push(store->series, *series);
    }
    return map_index(&store->series_index, key);
}

/* The scrape interval is not known yet, so a span ends where its own rhythm breaks. */
static void extend(struct series *series, usec time, double value)
{
    struct sample_span *span = series->spans.len ? vec_address(series->spans, series->spans.len - 1) : NULL;
    bool continues = span && span->value == value && time >= span->first && span->first != UNTIMED;
    if (continues && time <= span->last)
        return;
    usec step = continues ? time - span->last : 0;
    if (!continues || (span->step && step > span->step * 3 / 2)) {
        vec_push(series->spans, (struct sample_span){ time, time, .value = value });
    } else if (span->last - span->first == span->step && step * 3 / 2 < span->step) {
        struct sample_span rest = { span->last, time, step, .value = value };
        *span = (struct sample_span){ span->first, span->first, .value = value };
        vec_push(series->spans, rest);
    } else {
        span->last = time;
        span->step = step;
    }
}

static void follow_clock(struct metric_store *store, usec time)
{
    struct scrape_clock *clock = &store->clocks.at[store->current->clock];
    struct observed_object *object = &store->objects.at[store->current->object];
    if (time > object->last_seen) {
        object->last_seen = time;
        object->last_target = clock->target;
    }
    if (time == UNTIMED)
        return;
    if (!map_get(&store->scrapes, (uint64_t)time))
        map_set(&store->scrapes, (uint64_t)time, 1);
    if (time > clock->last && clock->last != UNTIMED)
        map_add(&store->intervals, (uint64_t)(time - clock->last), 1);
    clock->first = MIN(clock->first, time);
    clock->last = MAX(clock->last, time);
}

/* A cluster creates kube-system only once, so that time tells clusters apart whatever their labels. */
static void note_first_namespace(struct metric_store *store, const struct series *series, double created)
{
    bool is_known = false;
    EACH (span, series->spans)
        is_known |= span->value == created;
    if (!is_known)
        vec_push(store->first_namespaces, store->current->first_namespace);
}

static int add_to_object(struct metric_store *store, usec time, double value, struct error *err)
{
    struct current_series *current = store->current;
    follow_clock(store, time);
    if ((current->type->flags & METRIC_IS_FLAG) && value == 0)
        return 0;
    value = current->type->flags & METRIC_IS_FLAG ? 1 : value;
    for (size_t i = current->series.len; i < current->keys.len; i++)
        vec_push(current->series, find_series(store, current->object, &current->keys.at[i]));
    EACH (index, current->series) {
        struct series *series = &store->series.at[*index];
        const struct sample_span *last =
            series->spans.len ? vec_address(series->spans, series->spans.len - 1) : NULL;
        if (current->first_namespace)
            note_first_namespace(store, series, value);
        if (time == UNTIMED && last && last->first == UNTIMED && last->value != value)
            return metric_store_check_one_cluster(store, err)
                       ? -1
                       : error_set(err,
                                   "an earlier scrape gives this series another value, and scrapes have no "
                                   "times; give one scrape, or a history from Prometheus");
        extend(series, time, value);
    }
    return 0;
}

static int add_sample(void *context, usec time, double value, struct error *err)
{
    struct metric_store *store = context;
    if (!(value >= 0) || isinf(value))
        return 0;
    value = fmin(value, LARGEST_VALUE);
    if (store->current->destination == TO_USAGE && time != UNTIMED)
        container_usage_add(&store->usage, time, value);
    if (store->current->destination == TO_RENEWAL && time == UNTIMED && value < LATEST_UNIX_TIME)
        store->latest_renewal = MAX(store->latest_renewal, (usec)value * SECOND);
    return store->current->destination == TO_OBJECT ? add_to_object(store, time, value, err) : 0;
}

struct sample_sink metric_store_sink(struct metric_store *store)
{
    return (struct sample_sink){ store, select_series, add_sample };
}
