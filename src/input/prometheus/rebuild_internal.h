/* rebuild_internal.h - the steps that turn lifetimes into Kubernetes objects, and those into writes
 *
 * Call the steps in the order in which they are declared. */
#ifndef INPUT_PROMETHEUS_REBUILD_INTERNAL_H
#define INPUT_PROMETHEUS_REBUILD_INTERNAL_H

#include "input/objects/reader.h"
#include "input/prometheus/lifetimes.h"
#include "model/clients.h"

/* Metrics show no selectors, so the pods of each service get this label to be selected by. */
#define OWNER_LABEL "podsim/owner"

struct rebuilt;
typedef VEC(struct rebuilt *) rebuilt_list;

/* From the scrape `seen` on, the workload makes pods like `example`.  The change happened at `time`. */
struct template_change {
    usec time, seen;
    const struct rebuilt *example;
    const char *name; /* tells this template from the workload's others */
};

/* A lifetime, and what podsim has worked out about it.  The time of something that did not happen is NEVER.
 */
struct rebuilt {
    const struct lifetime *lifetime;
    usec created, gone;
    const char *owner_kind, *owner_name; /* empty without an owner */
    struct rebuilt *owner;               /* NULL if metrics do not show it */
    struct rebuilt *top;                 /* the last of the owners, or the object itself */

    /* A workload's pods, direct or not, by creation; or a node's pods, by binding. */
    rebuilt_list pods;
    VEC(struct template_change) templates;
    json_t *tolerations; /* of a top object: what its pods must tolerate, given where they ran; or NULL */
    bool is_autoscaled;

    /* Of a pod. */
    const char *node_name, *priority_class;
    struct rebuilt *node;
    usec bound, started, ready, ended, deleted;
    enum phase final_phase;
    enum removal removal;
};

struct rebuild {
    struct reader *reader;
    struct lifetimes lifetimes;
    struct parser *parser;
    VEC(struct rebuilt) objects; /* in the order of the lifetimes */
    rebuilt_list nodes;
    struct map first_effects; /* by change_key: the first deletion of a pod that the change caused */
    struct map other_input;   /* the objects that the rest of the input shows, by write_identity */
    struct map sidecars;      /* by namespace and container's name */
    json_t *priorities;       /* the guessed value of each PriorityClass */
};

#define EACH_OF_KIND(object, rebuild, wanted)                                                                \
    EACH (object, (rebuild)->objects)                                                                        \
        if ((object)->lifetime->kind == (wanted))

/* In rebuild_timeline.c.  Find owners and nodes, each pod's times, and each workload's templates. */
void rebuild_timeline(struct rebuild *rebuild);
/* In rebuild_removals.c.  Find when and why pods were deleted. */
void rebuild_removals(struct rebuild *rebuild);
/* In rebuild_specs.c.  Find what pods' specs must have had, though their own series do not show it. */
void rebuild_infer_specs(struct rebuild *rebuild);
/* In rebuild_objects.c, rebuild_volumes.c and rebuild_pods.c.  Each returns 0, or -1 with the decoder's error
 * set. */
int rebuild_write_objects(struct rebuild *rebuild);
int rebuild_write_volumes(struct rebuild *rebuild);
int rebuild_write_pods(struct rebuild *rebuild);

/* In rebuild_timeline.c. */
struct rebuilt *find_rebuilt(const struct rebuild *rebuild, enum kind kind, const char *namespace,
                             const char *name, usec time);
/* The scrape of the same target before `seen`. */
usec round_before(const struct rebuild *rebuild, usec seen);
/* The best guess at when something happened that the scrape `seen` is the first to show. */
usec midway_before(const struct rebuild *rebuild, usec seen);
/* The same, for something that is also known to have happened after `after`. */
usec midway_between(const struct rebuild *rebuild, usec after, usec seen);
/* The earliest that it can have happened.  A range query's sample may be an interval older than its time. */
usec earliest_before(const struct rebuild *rebuild, usec seen);
/* How many of the object's pods were created, or for a node bound, by `time`. */
size_t pods_up_to(const struct rebuilt *object, usec time);
/* The workload's template at the scrape `seen`, or NULL if it has none. */
const struct template_change *template_at(const struct rebuilt *workload, usec seen);
/* Whether the object already existed at the first scrape. */
bool is_there_at_start(const struct rebuild *rebuild, const struct rebuilt *object);
void rebuild_note(const struct rebuild *rebuild, enum note_id id, const struct rebuilt *example,
                  const char *text);

/* In rebuild_removals.c. */
bool is_cordoned(const struct rebuild *rebuild, const struct rebuilt *node, usec seen);
/* When the change to a node or a workload happened that the scrape `seen` is the first to show. */
usec time_of_change(const struct rebuild *rebuild, const struct rebuilt *object, usec seen);

/* In rebuild_specs.c.  Each returns a new JSON object for the state at the scrape `seen`. */
json_t *amounts_json(const struct rebuild *rebuild, const struct lifetime *lifetime, enum family family,
                     usec seen);
json_t *labels_json(const struct rebuild *rebuild, const struct lifetime *lifetime, enum family family,
                    usec seen);
json_t *pod_json(const struct rebuild *rebuild, const struct rebuilt *pod, usec seen);
json_t *template_json(const struct rebuild *rebuild, const struct rebuilt *workload,
                      const struct template_change *template);
json_t *quantity_json(double value);

/* In rebuild_writes.c. */

/* Writes of one instant are applied in this order. */
enum write_order {
    ORDER_OBJECT = 1,
    ORDER_POD,
    ORDER_START,
    ORDER_READY,
    ORDER_END,
    ORDER_DELETION,
    ORDER_GONE
};

/* Give `json` the object's metadata, release it, and return a whole write without a time or a verb.  On
 * failure the decoder has failed. */
struct write capture_rebuilt(struct rebuild *rebuild, const struct rebuilt *object, json_t *json);
/* Add a PriorityClass for each that pods name. */
void rebuild_write_priority_classes(struct rebuild *rebuild);
void add_snapshot_write(struct rebuild *rebuild, struct write write);
struct logged_change {
    enum verb verb;
    usec time;
    enum write_order order;
    enum client_role client;
};
void add_logged_write(struct rebuild *rebuild, const struct rebuilt *object, struct write write,
                      struct logged_change change);

#endif
