/* conf.h - a volcano-scheduler.conf, with upstream's defaults applied
 *
 * A configuration is immutable, and lives in the arena of the catalog that it was read against. */
#ifndef POLICY_VOLCANO_CONF_H
#define POLICY_VOLCANO_CONF_H

#include "policy/component/component.h"
#include "policy/volcano/plugin.h"

typedef void volcano_action(struct session *session);

struct volcano_entry {
    const struct volcano_plugin *plugin;
    const void *args;
    size_t tier;
    uint64_t functions; /* that it has, and that are switched on */
    bool hierarchical;
};

struct volcano_conf {
    SPAN(volcano_action *) actions;
    SPAN(struct volcano_entry) entries; /* in the file's order */
    bool enqueues;                      /* otherwise every job is let in at once */
    bool nests_queues;                  /* capacity has enableHierarchy */
    struct kube_config *nodes;          /* see profiles.h */
};

bool volcano_conf_recognises(struct value document);

/* Failure is the decoder's.  What is not modelled goes into the policy's notes. */
struct volcano_conf volcano_conf_read(const struct component_reading *part, struct value document);

#endif
