/* component.h - a component of a policy: anything other than kube-scheduler, such as another scheduler, an
 * admission system or a descheduler
 *
 * A component's state is read from the documents that its type recognises, and is then prepared once for the
 * trace.  From then on it must not change, so that runs on several threads can share it.  The state lives in
 * the catalog's arena.  Errors are reported through the decoder. */
#ifndef POLICY_COMPONENT_COMPONENT_H
#define POLICY_COMPONENT_COMPONENT_H

#include "decode/decode.h"
#include "engine/engine.h"

struct kube_config;
struct policy;

struct component_reading {
    struct policy *policy; /* gives access to settings, notes and other components */
    struct decoder *decoder;
    const char *file; /* the file being read; NULL for a bundled policy, and in `prepare` */
    /* A JSON array.  Append the documents that `read` needs again when a stored run is explained. */
    json_t *resolved;
};

struct component_type {
    const char *name;
    bool places_pods; /* the component replaces the default kube-scheduler */
    bool is_built_in; /* every cluster has it, so `join` is called for every run, with no state */
    /* With `places_pods`: the schedulerName of its pods, when the policy has several schedulers. */
    const char *scheduler_name;

    const struct declaration *declaration; /* optional: its settings, tables and metrics */

    /* Optional, together with `read`.  Whether a document of a policy belongs to this component. */
    bool (*recognises)(struct value document);

    /* Read one document, and return the component's state.  `state` is what the previous call returned, or
     * NULL for the first document. */
    void *(*read)(const struct component_reading *reading, void *state, struct value document);

    /* Optional, for a component that extends kube-scheduler.  Called for each KubeSchedulerConfiguration, and
     * may add to `config`.  `state` and the result are as for `read`. */
    void *(*read_scheduler)(const struct component_reading *reading, void *state, struct kube_config *config,
                            struct value document);

    /* Optional.  The filter and score plugins with which to explain and verify the component's placements. */
    struct kube_config *(*explained_by)(const void *state);

    /* Optional.  Called after every document has been read and before any run, so it may add to the
     * catalog. */
    void (*prepare)(const struct component_reading *reading, void *state, struct trace *trace);

    /* Optional.  Put the values that the trace shows into the component's own settings, as FROM_TRACE. */
    void (*calibrate)(const struct trace *trace, struct settings *settings);

    /* Optional.  Add the component's controllers or schedulers to a run. */
    void (*join)(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options);

    /* Optional.  Free whatever the state holds outside the arena. */
    void (*release)(void *state);
};

/* In the order of components.def, and ending with NULL. */
extern const struct component_type *const component_types[];

enum { MOST_COMPONENT_TYPES = 32 };

/* The state of the policy's component of that type; NULL if it has none. */
void *policy_component(const struct policy *policy, const struct component_type *type);

#endif
