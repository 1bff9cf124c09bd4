/* history_names.c - which pod each creation made, where the log has no response to say so
 *
 * A controller asks for "web-7d4b9-" and the server adds five characters.  The name then turns up in a
 * binding, a refusal or an inventory.  A stated creation time picks the second; within it, or without one,
 * pods are taken to be first seen in the order in which they were made. */
#include "base/hash.h"
#include "input/history/history_builder.h"
#include "model/clients.h"

enum { SUFFIX_SIZE = 5, LONGEST_PREFIX = 58 };

/* A name that the input shows. */
struct sighting {
    const struct write *first; /* in the log, or else in an inventory */
    const struct write *whole; /* as the server stored it, or NULL */
    bool created;
};

/* The creations of one namespace and prefix, as positions in the script.  Without a body the prefix is empty.
 */
struct brood {
    index_vec creations;
    size_t next;
};

struct naming {
    struct trace *trace;
    sorted_writes *lines;
    VEC(struct sighting) sightings;
    VEC(struct brood) broods;
    struct map sighting_of, brood_of;
};

static bool is_unanswered_creation(const struct write *write)
{
    return write->kind == KIND_POD && write->source == SOURCE_LOG && write->verb == VERB_CREATE &&
           !write->uid && write->created == NEVER;
}

static uint64_t brood_key(sym namespace, const char *prefix, size_t size)
{
    return hash_mix(namespace, hash_bytes(prefix, MIN(size, LONGEST_PREFIX)));
}

static void add_creation(struct naming *naming, uint32_t position)
{
    const struct write *write = naming->lines->at[position];
    const char *prefix = catalog_text(&naming->trace->catalog, write->name);
    uint64_t key = brood_key(write->namespace, prefix, strlen(prefix));
    if (map_index(&naming->brood_of, key) == NONE) {
        map_set_index(&naming->brood_of, key, naming->broods.len);
        vec_push(naming->broods, (struct brood){ 0 });
    }
    struct brood *brood = vec_address(naming->broods, map_index(&naming->brood_of, key));
    vec_push(brood->creations, position);
}

static void add_sighting(struct naming *naming, const struct write *write)
{
    uint64_t key = key_pair(write->namespace, write->name);
    if (map_index(&naming->sighting_of, key) == NONE) {
        map_set_index(&naming->sighting_of, key, naming->sightings.len);
        vec_push(naming->sightings, (struct sighting){ .first = write });
    }
    struct sighting *sighting = vec_address(naming->sightings, map_index(&naming->sighting_of, key));
    if (sighting->first->source == SOURCE_SNAPSHOT && write->source == SOURCE_LOG)
        sighting->first = write;
    if (!sighting->whole && (write->flags & WRITE_WHOLE) && write->created != NEVER)
        sighting->whole = write;
    sighting->created |= write->source == SOURCE_LOG && write->verb == VERB_CREATE;
}

static bool could_have_made(const struct write *creation, const struct write *pod)
{
    return creation->time >= pod->created && creation->received < pod->created + 2 * SECOND;
}

/* Give the pod the first creation of its brood that is free and fits; false if there is none. */
static bool pair(struct naming *naming, const struct sighting *pod, uint64_t key)
{
    if (map_index(&naming->brood_of, key) == NONE)
        return false;
    struct brood *brood = vec_address(naming->broods, map_index(&naming->brood_of, key));
    for (; brood->next < brood->creations.len; brood->next++) {
        const struct write **line = &naming->lines->at[brood->creations.at[brood->next]];
        if (!((*line)->flags & WRITE_UNNAMED) || (pod->whole && (*line)->time < pod->whole->created))
            continue;
        if (pod->whole ? !could_have_made(*line, pod->whole) : (*line)->received > pod->first->time)
            return false;
        struct write *named = write_copy(naming->trace, *line);
        named->name = pod->first->name;
        named->flags &= (uint8_t)~WRITE_UNNAMED;
        *line = named;
        history_note(
            naming->trace, NOTE_GUESS, named,
            "pods' creations were logged without their names, and are matched to them by time and order");
        return true;
    }
    return false;
}

static usec first_logged(const struct sighting *pod)
{
    return pod->first->source == SOURCE_LOG ? pod->first->received : NEVER;
}

static int in_pairing_order(const void *left, const void *right)
{
    const struct sighting *a = *(const struct sighting *const *)left;
    const struct sighting *b = *(const struct sighting *const *)right;
    int order = COMPARE(a->whole ? a->whole->created : NEVER, b->whole ? b->whole->created : NEVER);
    order = order ? order : COMPARE(first_logged(a), first_logged(b));
    return order ? order : COMPARE(a, b);
}

/* A pod that is first seen with its kubelet, or being deleted, is older than the log. */
static bool may_be_new(const struct naming *naming, const struct sighting *pod)
{
    const struct write *first = pod->first;
    return !pod->created && (pod->whole || first->verb == VERB_BIND || (first->flags & WRITE_REFUSAL) ||
                             (first->verb == VERB_UPDATE &&
                              client_is_scheduler(catalog_text(&naming->trace->catalog, first->client))));
}

static void pair_all(struct naming *naming)
{
    VEC(const struct sighting *) pods = { 0 };
    EACH (pod, naming->sightings)
        if (may_be_new(naming, pod))
            vec_push(pods, pod);
    vec_sort(pods, in_pairing_order);
    EACH (each, pods) {
        const struct sighting *pod = *each;
        if (!pod->whole && each > pods.at && each[-1]->whole)
            EACH (brood, naming->broods)
                brood->next = 0;
        const char *name = catalog_text(&naming->trace->catalog, pod->first->name);
        size_t size = strlen(name);
        if (size > SUFFIX_SIZE &&
            !pair(naming, pod, brood_key(pod->first->namespace, name, size - SUFFIX_SIZE)))
            pair(naming, pod, brood_key(pod->first->namespace, "", 0));
    }
    vec_release(pods);
}

/* A request is logged before admission adds a priority, sidecars and default requests. */
static void complete(struct naming *naming, const struct write **line, size_t *unnamed)
{
    struct trace *trace = naming->trace;
    struct write *creation = write_copy(trace, *line);
    *line = creation;
    if (creation->flags & WRITE_UNNAMED) {
        creation->flags &= (uint8_t)~WRITE_UNNAMED;
        creation->name = symbols_format(&trace->catalog.symbols, "%sunnamed-%zu",
                                        catalog_text(&trace->catalog, creation->name), ++*unnamed);
        history_note(
            trace, NOTE_GUESS, creation,
            "pods were created and never named again, and are taken to stay Pending; give `kubectl get pods "
            "-A -o yaml` beside the log");
    }
    uint32_t index = map_index(&naming->sighting_of, key_pair(creation->namespace, creation->name));
    const struct write *stored = index == NONE ? NULL : vec_address(naming->sightings, index)->whole;
    if (!(creation->flags & WRITE_WHOLE) ||
        strstr(catalog_text(&trace->catalog, creation->pod_spec), "\"schedulingGates\""))
        return;
    if (stored && could_have_made(creation, stored))
        creation->pod_spec = stored->pod_spec;
    else
        history_note(
            trace, NOTE_WARNING, creation,
            "pods are known only as they were submitted, without sidecars or requests that admission added; "
            "log pods at level RequestResponse");
}

void history_name_pods(struct trace *trace, sorted_writes *lines)
{
    struct naming naming = { .trace = trace, .lines = lines };
    bool needed = false;
    EACH (line, *lines)
        needed |= is_unanswered_creation(*line) || ((*line)->flags & WRITE_UNNAMED);
    for (uint32_t position = 0; needed && position < lines->len; position++) {
        const struct write *write = lines->at[position];
        if (write->flags & WRITE_UNNAMED)
            add_creation(&naming, position);
        else if (write->kind == KIND_POD && write->source != SOURCE_MANIFEST && write->name)
            add_sighting(&naming, write);
    }
    pair_all(&naming);
    size_t unnamed = 0;
    EACH (line, *lines)
        if (needed && (is_unanswered_creation(*line) || ((*line)->flags & WRITE_UNNAMED)))
            complete(&naming, line, &unnamed);
    EACH (brood, naming.broods)
        vec_release(brood->creations);
    vec_release(naming.broods);
    vec_release(naming.sightings);
    map_release(&naming.sighting_of);
    map_release(&naming.brood_of);
}
