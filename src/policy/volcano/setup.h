/* setup.h - Volcano's configuration and queues, which all runs share and never change */
#ifndef POLICY_VOLCANO_SETUP_H
#define POLICY_VOLCANO_SETUP_H

#include "policy/volcano/hyper_nodes.h"
#include "policy/volcano/plugin.h"
#include "policy/volcano/queue_tree.h"

/* One stage of a session.  To add an action, define one in actions/ and list it in actions/actions.def. */
struct volcano_action {
    const char *name; /* as written in the configuration's `actions` */
    void (*run)(struct session *session);
};

struct volcano_conf {
    SPAN(const struct volcano_action *) actions;
    SPAN(struct volcano_entry) entries; /* the plugins, in the file's order */
    bool enqueues;                      /* `actions` has enqueue; without it, every job is enqueued at once */
    bool preempts;                      /* `actions` has preempt */
    bool nests_queues;                  /* the capacity plugin has enableHierarchy */
    bool keeps_to_tiers;                /* a plugin enforces network topology */
    bool gangpreempt_breaks_gangs, gangreclaim_breaks_gangs; /* each action's allowWholeBundle */
    struct kube_config *nodes;                               /* the node filters and scores: see profiles.h */
};

/* Volcano's default limit on API requests.  The same number is both the QPS and the burst. */
enum { VOLCANO_REQUESTS = 2000 };

struct volcano {
    struct volcano_conf conf;

    /* The component's `prepare` fills in the rest. */
    struct queue_tree tree;
    struct hyper_node_tree hyper_nodes;
    const uint32_t *creation_rank; /* by gang: its position when sorted by creation second, then name */
    bool has_affinity;             /* some pod of the trace has pod affinity or anti-affinity */
};

#endif
