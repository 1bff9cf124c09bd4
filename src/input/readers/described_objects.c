/* described_objects.c - makes Nodes and Pods of what `kubectl describe nodes` shows */
#include "base/hash.h"
#include "input/readers/described_nodes.h"

struct describing {
    struct reader *reader;
    struct catalog *catalog;
    struct parser *parser;
    usec now;         /* when the text was printed, or 0 if it has no dates */
    struct map shown; /* the nodes and pods that the trace already has, by namespace and name */
    struct map pods;  /* the index of a write that has the whole pod, by the same key */
    struct map hosts; /* the nodes on which other input shows pods */
};

static void find_shown(struct describing *describing)
{
    const struct trace *trace = describing->reader->trace;
    EACH (write, trace->writes) {
        if ((write->kind != KIND_NODE && write->kind != KIND_POD) || write->source == SOURCE_MANIFEST ||
            !(write->flags & WRITE_WHOLE))
            continue;
        uint64_t key = key_pair(write->namespace, write->name);
        map_set(&describing->shown, key, 1);
        if (write->kind == KIND_POD) {
            map_set_index(&describing->pods, key, (size_t)(write - trace->writes.at));
            map_set(&describing->hosts, write->node, 1);
        }
    }
}

/* Ages count back from the latest heartbeat.  Without one, the oldest pod is taken to be as old as the oldest
 * node. */
static usec time_of_text(const described_nodes *nodes)
{
    usec heard = 0;
    usec oldest = NEVER;
    usec newest = 0;
    usec longest = 0;
    EACH (node, *nodes) {
        heard = MAX(heard, node->last_heard);
        oldest = node->created ? MIN(oldest, node->created) : oldest;
        newest = MAX(newest, node->created);
        EACH (pod, node->pods)
            longest = MAX(longest, pod->age);
    }
    return MAX(newest, heard || !newest ? heard : oldest + longest);
}

static json_t *time_json(usec time)
{
    return time > 0 ? json_string(timestamp_text(time).text) : NULL;
}

static usec time_at_age(const struct describing *describing, usec age)
{
    return describing->now ? MAX(describing->now - age, SECOND) : 0;
}

/* Takes over the reference to `object`. */
static int add_object(const struct describing *describing, json_t *object, const char *kind)
{
    char *text = canonical_json(object);
    struct value root;
    int status = parser_parse(describing->parser, text, &root) || !value_exists(root)
                     ? error_set(describing->reader->decoder.err, "not UTF-8 text; convert it with iconv")
                     : read_manifest(describing->reader, root, kind);
    free(text);
    return status;
}

static int add_node(const struct describing *describing, const struct described_node *node)
{
    json_t *object = json_deep_copy(node->object);
    json_t *metadata = member_or_create(object, "metadata", json_object);
    json_object_set_new(metadata, "name", json_string(catalog_text(describing->catalog, node->name)));
    if (describing->now) {
        json_object_set_new(metadata, "creationTimestamp",
                            time_json(node->created ? node->created : describing->now));
        /* This dates the snapshot. */
        json_array_append_new(member_or_create(json_object_get(object, "status"), "conditions", json_array),
                              json_pack("{so}", "lastHeartbeatTime", time_json(describing->now)));
    }
    return add_object(describing, object, "Node");
}

static json_t *quantity_json(int64_t milli)
{
    return milli % 1000 ? json_sprintf("%lldm", (long long)milli)
                        : json_sprintf("%lld", (long long)(milli / 1000));
}

/* In thousandths, by the pod's own YAML if other input has that. */
static int64_t request_of(const struct describing *describing, const struct described_pod *pod,
                          const char *resource)
{
    int in_table = word_index("cpu memory", resource);
    if (in_table >= 0)
        return pod->requests[in_table];
    uint32_t index = map_index(&describing->pods, key_pair(pod->namespace, pod->name));
    if (index == NONE)
        return 0;
    struct decoder *decoder = &describing->reader->decoder;
    amounts needs =
        decode_pod_spec(decoder, describing->reader->trace->writes.at[index].pod_spec)->requests->needs;
    int64_t amount = amount_of(needs, decode_resource(decoder, resource));
    return MIN(amount, LARGEST_QUANTITY / 1000) * 1000;
}

/* Add to `requests` what Allocated resources has beyond the pods in the table.  Return whether there is any.
 */
static bool add_remainder(const struct describing *describing, const struct described_node *node,
                          const struct described_pod *holder, json_t *requests)
{
    bool found = false;
    EACH (total, node->totals) {
        const char *resource = catalog_text(describing->catalog, total->resource);
        int64_t left = total->milli;
        for (size_t i = 0; i < node->pods.len && left > 0; i++)
            left -= request_of(describing, &node->pods.at[i], resource);
        if (left > 0 && !same(resource, "pods")) {
            json_object_set_new(requests, resource,
                                quantity_json(left + request_of(describing, holder, resource)));
            found = true;
        }
    }
    return found;
}

static int add_pod(struct describing *describing, const struct described_node *node,
                   const struct described_pod *pod, bool holds_remainder)
{
    const struct catalog *catalog = describing->catalog;
    struct full_name name = catalog_full_name(catalog, pod->namespace, pod->name);
    if (map_add(&describing->shown, key_pair(pod->namespace, pod->name), 1) > 1)
        return 0;
    json_t *requests = json_object();
    if (pod->requests[RESOURCE_CPU])
        json_object_set_new(requests, "cpu", quantity_json(pod->requests[RESOURCE_CPU]));
    if (pod->requests[RESOURCE_MEMORY])
        json_object_set_new(requests, "memory", quantity_json(pod->requests[RESOURCE_MEMORY]));
    if (holds_remainder && add_remainder(describing, node, pod, requests))
        reader_note(
            describing->reader, NOTE_GUESS, name.text,
            "pods are given all that their node has allocated beyond its table of pods, such as GPUs, "
            "because `kubectl describe` does not say which pod has it");
    reader_note(
        describing->reader, NOTE_DESCRIBED_PODS, name.text,
        "pods come from `kubectl describe nodes`, which shows no owners, labels or scheduling rules, and "
        "no Pending pods; `kubectl get nodes,pods -A -o yaml` has them");
    usec created = time_at_age(describing, pod->age);
    return add_object(describing,
                      json_pack("{s{ssssso*}s{sss[{sss{so}}]}s{ssso*}}", "metadata", "namespace",
                                catalog_text(catalog, pod->namespace), "name",
                                catalog_text(catalog, pod->name), "creationTimestamp", time_json(created),
                                "spec", "nodeName", catalog_text(catalog, node->name), "containers", "name",
                                "main", "resources", "requests", requests, "status", "phase", "Running",
                                "startTime", time_json(created)),
                      "Pod");
}

static bool has_total(const struct describing *describing, const struct described_node *node,
                      const char *resource)
{
    EACH (total, node->totals)
        if (same(catalog_text(describing->catalog, total->resource), resource))
            return true;
    return false;
}

/* Pods whose rows were cut out still take their places.  So does one that stands for totals without a table.
 */
static int64_t unlisted_pods(const struct described_node *node)
{
    bool has_requests = false;
    EACH (total, node->totals)
        has_requests |= total->milli > 0;
    return node->stated_pods < 0 ? has_requests && node->pods.len == 0
                                 : MAX(0, node->stated_pods - (int64_t)node->pods.len);
}

static bool lacks_something(const struct describing *describing, const struct described_node *node)
{
    const char *resource;
    json_t *amount;
    json_t *offered = json_object_get(json_object_get(node->object, "status"), "allocatable");
    bool lacks = node->is_shortened || !node->has_taints_line || node->stated_pods < 0 || !offered ||
                 (unlisted_pods(node) &&
                  !(has_total(describing, node, "cpu") && has_total(describing, node, "memory")));
    json_object_foreach(offered, resource, amount) lacks |= node->stated_pods > 0 && strchr(resource, '/') &&
                                                            !same(json_string_value(amount), "0") &&
                                                            !has_total(describing, node, resource);
    return lacks;
}

/* The largest pod by CPU that no other input shows. */
static const struct described_pod *likely_holder(const struct describing *describing,
                                                 const struct described_node *node)
{
    const struct described_pod *holder = NULL;
    EACH (pod, node->pods)
        if (!map_get(&describing->shown, key_pair(pod->namespace, pod->name)) &&
            (!holder || pod->requests[RESOURCE_CPU] > holder->requests[RESOURCE_CPU]))
            holder = pod;
    return holder;
}

static int add_pods(struct describing *describing, const struct described_node *node, int64_t unlisted)
{
    const char *name = catalog_text(describing->catalog, node->name);
    const struct described_pod *holder = unlisted ? NULL : likely_holder(describing, node);
    int status = 0;
    EACH (pod, node->pods)
        status = status ? status : add_pod(describing, node, pod, pod == holder);
    for (int64_t i = 0; i < unlisted && status == 0; i++)
        status =
            add_pod(describing, node,
                    &(struct described_pod){ .namespace = catalog_intern(describing->catalog, "unlisted"),
                                             .name = symbols_format(&describing->catalog->symbols, "%s-%lld",
                                                                    name, (long long)i) },
                    i == 0);
    notes_add(&describing->reader->trace->reading_notes, NOTE_GUESS, unlisted, name,
              "pods have no row in their node's table, so podsim makes them up in the namespace `unlisted`");
    return status;
}

static int add_described(struct describing *describing, const struct described_node *node)
{
    struct reader *reader = describing->reader;
    bool is_shown = map_get(&describing->shown, key_pair(0, node->name));
    bool has_shown_pods = is_shown && map_get(&describing->hosts, node->name);
    EACH (event, node->events) {
        vec_push(reader->trace->reported_events, *event);
        vec_last(reader->trace->reported_events).time = time_at_age(describing, event->time);
    }
    if (!has_shown_pods && lacks_something(describing, node))
        reader_note(
            reader, NOTE_INCOMPLETE_INPUT, catalog_text(describing->catalog, node->name),
            "nodes lack some of their labels, taints, pods or allocated resources in the text of `kubectl "
            "describe`; paste its whole output, or give `kubectl get nodes,pods -A -o yaml`");
    if ((!is_shown && add_node(describing, node)) ||
        add_pods(describing, node, has_shown_pods ? 0 : unlisted_pods(node)))
        return error_place(reader->decoder.err, "%s:%zu", node->file, node->line);
    return 0;
}

int described_nodes_finish(struct reader *reader, const described_nodes *nodes)
{
    if (nodes->len == 0)
        return 0;
    struct describing describing = { reader, &reader->trace->catalog, parser_create(),
                                     .now = time_of_text(nodes) };
    struct map latest = { 0 };
    int status = 0;
    find_shown(&describing);
    EACH (node, *nodes) {
        const struct described_node *other = map_pointer(&latest, node->name);
        if (!other || node->last_heard >= other->last_heard)
            map_set_pointer(&latest, node->name, node);
    }
    EACH (node, *nodes)
        if (status == 0 && map_pointer(&latest, node->name) == node)
            status = add_described(&describing, node);
    notes_add(&reader->trace->reading_notes, NOTE_SKIPPED, (int64_t)(nodes->len - latest.count), "",
              "earlier descriptions of nodes that are described again");
    map_release(&latest);
    map_release(&describing.shown);
    map_release(&describing.pods);
    map_release(&describing.hosts);
    parser_destroy(describing.parser);
    return status;
}
