/* volcano.h - Volcano v1.11 as a part of a policy */
#ifndef POLICY_VOLCANO_VOLCANO_H
#define POLICY_VOLCANO_VOLCANO_H

#include "policy/volcano/conf.h"
#include "policy/volcano/queue_tree.h"

/* The limit of its client, in requests a second and in a burst alike. */
enum { VOLCANO_REQUESTS = 2000 };

struct volcano {
    struct volcano_conf conf;

    /* Once it is prepared. */
    struct queue_tree tree;
    const uint32_t *seniority; /* by gang: its place among all, by the second of its creation and its name */
    bool has_affinity;         /* some pod of the trace has a term of pod affinity or anti-affinity */
};

extern const struct component_type volcano_component;

/* The engine destroys it. */
struct scheduler *volcano_scheduler_create(const struct volcano *volcano, const struct policy *policy,
                                           struct engine *engine, bool reference);

#endif
