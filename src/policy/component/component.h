/* component.h - a part of a policy other than kube-scheduler: another scheduler, an admission system, a
 * descheduler
 *
 * A part is read from the documents that its kind recognises, is fitted to the trace once, and is immutable
 * from then on, so that runs on several threads can share it.  It lives in the catalog's arena.  Failure is
 * the decoder's. */
#ifndef POLICY_COMPONENT_COMPONENT_H
#define POLICY_COMPONENT_COMPONENT_H

#include "decode/decode.h"
#include "engine/engine.h"

struct kube_config;
struct policy;

struct component_reading {
    struct policy *policy; /* for its settings, its notes and its other parts */
    struct decoder *decoder;
    const char *file; /* that is being read; NULL for a bundled policy, and in `prepare` */
    json_t *resolved; /* a list: append what `read` should be given again when a stored run is explained */
};

struct component_type {
    const char *name;
    bool places_pods;           /* it takes the place of the default kube-scheduler */
    const char *scheduler_name; /* if it does: the schedulerName of its pods, where it is one of several */

    const struct declaration *declaration; /* optional: its settings, tables and metrics */

    /* Optional, together with `read`.  Whether a document of a policy is for this component. */
    bool (*recognises)(struct value document);

    /* `part` is what the call before returned, or NULL for the first document. */
    void *(*read)(const struct component_reading *reading, void *state, struct value document);

    /* Optional, for a component that extends kube-scheduler: it is shown each KubeSchedulerConfiguration, and
     * may add to what was read from it.  Its state is passed on as with `read`. */
    void *(*read_scheduler)(const struct component_reading *reading, void *state, struct kube_config *config,
                            struct value document);

    /* Optional.  The filters and scores by which its placements are explained and verified. */
    struct kube_config *(*explained_by)(const void *state);

    /* Optional.  Every document has been read and no run has begun, so the catalog may still grow. */
    void (*prepare)(const struct component_reading *reading, void *state, struct trace *trace);

    /* Optional.  Add its controllers or schedulers to a run. */
    void (*join)(const void *state, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options);

    /* Optional.  Free what it keeps outside the arena. */
    void (*release)(void *state);
};

/* As components.def lists them; NULL ends the list. */
extern const struct component_type *const component_types[];

enum { MOST_COMPONENT_TYPES = 32 };

/* NULL if the policy has no part of that kind. */
void *policy_component(const struct policy *policy, const struct component_type *type);

#endif
