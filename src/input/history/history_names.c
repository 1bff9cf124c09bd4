/* history_names.c - matches pod creations to pod names, when the log lacks the responses
 *
 * A controller creates a pod with a generateName such as "web-7d4b9-", and the API server appends five
 * characters.  The full name first appears in a binding, a failed scheduling attempt or a snapshot.  If the
 * pod's creationTimestamp is known, it narrows the match to one second.  Beyond that, pods are assumed to
 * appear in the order in which they were created. */
#include "base/hash.h"
#include "input/history/history_builder.h"
#include "model/clients.h"

enum { SUFFIX_SIZE = 5, LONGEST_PREFIX = 58 };

/* A pod whose full name appears in the input. */
struct seen_pod {
    const struct write *first; /* its first write in the log, or else in a snapshot */
    const struct write *whole; /* the pod as the API server stored it, or NULL */
    bool created;              /* the log has its creation under this name */
};

/* The unnamed creations with one namespace and generateName, as positions in the sorted writes.  Creations
 * that were logged without a body have an empty generateName. */
struct prefix_group {
    index_vec creations;
    size_t next;
};

struct name_matcher {
    struct trace *trace;
    sorted_writes *sorted;
    VEC(struct seen_pod) seen_pods;
    VEC(struct prefix_group) prefix_groups;
    struct map seen_pod_of, prefix_group_of;
};

static bool is_creation_without_response(const struct write *write)
{
    return write->kind == KIND_POD && write->source == SOURCE_LOG && write->verb == VERB_CREATE &&
           !write->uid && write->created == NEVER;
}

static uint64_t prefix_key(sym namespace, const char *prefix, size_t size)
{
    return hash_mix(namespace, hash_bytes(prefix, MIN(size, LONGEST_PREFIX)));
}

static void add_creation(struct name_matcher *matcher, uint32_t position)
{
    const struct write *write = matcher->sorted->at[position];
    const char *prefix = catalog_text(&matcher->trace->catalog, write->name);
    uint64_t key = prefix_key(write->namespace, prefix, strlen(prefix));
    if (map_index(&matcher->prefix_group_of, key) == NONE) {
        map_set_index(&matcher->prefix_group_of, key, matcher->prefix_groups.len);
        vec_push(matcher->prefix_groups, (struct prefix_group){ 0 });
    }
    struct prefix_group *prefix_group =
        vec_address(matcher->prefix_groups, map_index(&matcher->prefix_group_of, key));
    vec_push(prefix_group->creations, position);
}

static void add_seen_pod(struct name_matcher *matcher, const struct write *write)
{
    uint64_t key = key_pair(write->namespace, write->name);
    if (map_index(&matcher->seen_pod_of, key) == NONE) {
        map_set_index(&matcher->seen_pod_of, key, matcher->seen_pods.len);
        vec_push(matcher->seen_pods, (struct seen_pod){ .first = write });
    }
    struct seen_pod *seen_pod = vec_address(matcher->seen_pods, map_index(&matcher->seen_pod_of, key));
    if (seen_pod->first->source == SOURCE_SNAPSHOT && write->source == SOURCE_LOG)
        seen_pod->first = write;
    if (!seen_pod->whole && (write->flags & WRITE_WHOLE) && write->created != NEVER)
        seen_pod->whole = write;
    seen_pod->created |= write->source == SOURCE_LOG && write->verb == VERB_CREATE;
}

static bool could_have_made(const struct write *creation, const struct write *pod)
{
    return creation->time >= pod->created && creation->received < pod->created + 2 * SECOND;
}

/* Give the pod's name to the first unnamed creation in the group `key` whose time fits.  Return false if
 * there is none. */
static bool pair(struct name_matcher *matcher, const struct seen_pod *pod, uint64_t key)
{
    if (map_index(&matcher->prefix_group_of, key) == NONE)
        return false;
    struct prefix_group *prefix_group =
        vec_address(matcher->prefix_groups, map_index(&matcher->prefix_group_of, key));
    for (; prefix_group->next < prefix_group->creations.len; prefix_group->next++) {
        const struct write **entry = &matcher->sorted->at[prefix_group->creations.at[prefix_group->next]];
        if (!((*entry)->flags & WRITE_UNNAMED) || (pod->whole && (*entry)->time < pod->whole->created))
            continue;
        if (pod->whole ? !could_have_made(*entry, pod->whole) : (*entry)->received > pod->first->time)
            return false;
        struct write *named = write_copy(matcher->trace, *entry);
        named->name = pod->first->name;
        named->flags &= (uint8_t)~WRITE_UNNAMED;
        *entry = named;
        history_note(matcher->trace, NOTE_GUESS, named,
                     "pod creations were logged without the pod's name, so podsim matches them to names by "
                     "time and order; log pods at level RequestResponse");
        return true;
    }
    return false;
}

static usec first_logged(const struct seen_pod *pod)
{
    return pod->first->source == SOURCE_LOG ? pod->first->received : NEVER;
}

static int in_pairing_order(const void *left, const void *right)
{
    const struct seen_pod *a = *(const struct seen_pod *const *)left;
    const struct seen_pod *b = *(const struct seen_pod *const *)right;
    int order = COMPARE(a->whole ? a->whole->created : NEVER, b->whole ? b->whole->created : NEVER);
    order = order ? order : COMPARE(first_logged(a), first_logged(b));
    return order ? order : COMPARE(a, b);
}

/* Whether an unnamed creation may have made the pod.  A pod is assumed to be older than the log if it first
 * appears in a kubelet's update or in a deletion. */
static bool may_be_new(const struct name_matcher *matcher, const struct seen_pod *pod)
{
    const struct write *first = pod->first;
    return !pod->created && (pod->whole || first->verb == VERB_BIND || (first->flags & WRITE_REFUSAL) ||
                             (first->verb == VERB_UPDATE &&
                              client_is_scheduler(catalog_text(&matcher->trace->catalog, first->client))));
}

static void pair_all(struct name_matcher *matcher)
{
    VEC(const struct seen_pod *) pods = { 0 };
    EACH (pod, matcher->seen_pods)
        if (may_be_new(matcher, pod))
            vec_push(pods, pod);
    vec_sort(pods, in_pairing_order);
    EACH (each, pods) {
        const struct seen_pod *pod = *each;
        if (!pod->whole && each > pods.at && each[-1]->whole)
            EACH (prefix_group, matcher->prefix_groups)
                prefix_group->next = 0;
        const char *name = catalog_text(&matcher->trace->catalog, pod->first->name);
        size_t size = strlen(name);
        if (size > SUFFIX_SIZE &&
            !pair(matcher, pod, prefix_key(pod->first->namespace, name, size - SUFFIX_SIZE)))
            pair(matcher, pod, prefix_key(pod->first->namespace, "", 0));
    }
    vec_release(pods);
}

/* Make up a name for a creation that is still unnamed.  Also use the stored pod's spec if it is known,
 * because a request is logged before admission adds a priority, sidecars and default requests. */
static void complete(struct name_matcher *matcher, const struct write **entry, size_t *unnamed)
{
    struct trace *trace = matcher->trace;
    struct write *creation = write_copy(trace, *entry);
    *entry = creation;
    if (creation->flags & WRITE_UNNAMED) {
        creation->flags &= (uint8_t)~WRITE_UNNAMED;
        creation->name = symbols_format(&trace->catalog.symbols, "%sunnamed-%zu",
                                        catalog_text(&trace->catalog, creation->name), ++*unnamed);
        history_note(trace, NOTE_GUESS, creation,
                     "pods were created but their names never appear in the log, so podsim assumes that they "
                     "stayed Pending; add `kubectl get pods -A -o yaml` to the input");
    }
    uint32_t index = map_index(&matcher->seen_pod_of, key_pair(creation->namespace, creation->name));
    const struct write *stored = index == NONE ? NULL : vec_address(matcher->seen_pods, index)->whole;
    if (!(creation->flags & WRITE_WHOLE) ||
        strstr(catalog_text(&trace->catalog, creation->pod_spec), "\"schedulingGates\""))
        return;
    if (stored && could_have_made(creation, stored))
        creation->pod_spec = stored->pod_spec;
    else
        history_note(trace, NOTE_WARNING, creation,
                     "pods are known only as they were submitted, so any sidecars or requests that admission "
                     "added are missing; log pods at level RequestResponse");
}

void history_name_pods(struct trace *trace, sorted_writes *sorted)
{
    struct name_matcher matcher = { .trace = trace, .sorted = sorted };
    bool needed = false;
    EACH (entry, *sorted)
        needed |= is_creation_without_response(*entry) || ((*entry)->flags & WRITE_UNNAMED);
    for (uint32_t position = 0; needed && position < sorted->len; position++) {
        const struct write *write = sorted->at[position];
        if (write->flags & WRITE_UNNAMED)
            add_creation(&matcher, position);
        else if (write->kind == KIND_POD && write->source != SOURCE_MANIFEST && write->name)
            add_seen_pod(&matcher, write);
    }
    pair_all(&matcher);
    size_t unnamed = 0;
    EACH (entry, *sorted)
        if (needed && (is_creation_without_response(*entry) || ((*entry)->flags & WRITE_UNNAMED)))
            complete(&matcher, entry, &unnamed);
    EACH (prefix_group, matcher.prefix_groups)
        vec_release(prefix_group->creations);
    vec_release(matcher.prefix_groups);
    vec_release(matcher.seen_pods);
    map_release(&matcher.seen_pod_of);
    map_release(&matcher.prefix_group_of);
}
