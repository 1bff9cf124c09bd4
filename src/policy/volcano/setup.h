/* setup.h - Volcano's configuration and queues, which all runs share and never change */
#ifndef POLICY_VOLCANO_SETUP_H
#define POLICY_VOLCANO_SETUP_H

#include "policy/volcano/plugin.h"
#include "policy/volcano/queue_tree.h"

/* One stage of a session.  To add an action, define one in actions/ and list it in actions/actions.def. */
struct volcano_action {
    const char *name; /* as written in the configuration's `actions` */
    void (*run)(struct session *session);
};

struct volcano_conf {
    SPAN(const struct volcano_action *) actions;
    SPAN(struct volcano_entry) entries; /* in the file's order */
    bool enqueues;                      /* otherwise every job is let in at once */
    bool nests_queues;                  /* capacity has enableHierarchy */
    struct kube_config *nodes;          /* see profiles.h */
};

/* The limit of its client, in requests a second and in a burst alike. */
enum { VOLCANO_REQUESTS = 2000 };

struct volcano {
    struct volcano_conf conf;

    /* Once it is prepared. */
    struct queue_tree tree;
    const uint32_t
        *creation_rank; /* by gang: its place among all, by the second of its creation and its name */
    bool has_affinity;  /* some pod of the trace has a term of pod affinity or anti-affinity */
};

#endif
