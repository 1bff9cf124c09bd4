/* clients.h - tell what part a client plays in the cluster, from its "user program/component" text
 *
 * A client is known by a whole name: its program, its account, or the component that a combined program such
 * as k3s names in its user agent.  A name that only contains a known one, such as airflow-scheduler, means
 * nothing.
 *
 * Where the names cannot show the role, the text ends in one more word that states it: see client_role_word.
 * Anonymized traces store that form. */
#ifndef MODEL_CLIENTS_H
#define MODEL_CLIENTS_H

#include <stdbool.h>

#define KUBELET_USER_PREFIX "system:node:"

enum client_role {
    CLIENT_OTHER,
    CLIENT_KUBECTL,
    CLIENT_KUBE_SCHEDULER,
    CLIENT_OTHER_SCHEDULER,
    CLIENT_DESCHEDULER,
    CLIENT_NODE_AUTOSCALER,
    /* The rest are parts of kube-controller-manager. */
    CLIENT_NODE_CONTROLLER, /* it deletes the pods of lost nodes: taint eviction, or the pod garbage collector
                             */
    CLIENT_NAMESPACE_CONTROLLER,
    CLIENT_OTHER_CONTROLLER,
    CLIENT_ROLES
};

enum client_role client_role(const char *client);

/* The word that gives a client this role, when it is appended after a space. */
const char *client_role_word(enum client_role role);

/* The "/component" that ends the user agent of a program that runs several components, or else "". */
const char *client_component(const char *user, const char *agent);

static inline bool client_is_autoscaler(const char *client)
{
    return client_role(client) == CLIENT_NODE_AUTOSCALER;
}

static inline bool client_is_descheduler(const char *client)
{
    return client_role(client) == CLIENT_DESCHEDULER;
}

static inline bool client_is_kube_scheduler(const char *client)
{
    return client_role(client) == CLIENT_KUBE_SCHEDULER;
}

static inline bool client_is_scheduler(const char *client)
{
    enum client_role role = client_role(client);
    return role == CLIENT_KUBE_SCHEDULER || role == CLIENT_OTHER_SCHEDULER;
}

static inline bool client_is_controller(const char *client)
{
    return client_role(client) >= CLIENT_NODE_CONTROLLER;
}

static inline bool client_clears_lost_nodes(const char *client)
{
    return client_role(client) == CLIENT_NODE_CONTROLLER;
}

#endif
