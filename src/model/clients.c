#include "model/clients.h"

#include <stdio.h>

#include "base/text.h"

#define SERVICE_ACCOUNT "system:serviceaccount:"
#define SYSTEM_ACCOUNT SERVICE_ACCOUNT "kube-system:"
#define CONTROLLER_MANAGER "kube-controller-manager"

/* Programs that hold several components of the control plane, and so give them all one name. */
#define COMBINED_PROGRAMS "k3s hyperkube kubelite microshift"

struct identity {
    const char *word;     /* trace files store these words, so never change one */
    const char *programs; /* how a user agent starts */
    const char *accounts; /* service accounts of any namespace, or users with or without "system:" */
    /* kube-controller-manager's names for its controllers.  With --use-service-account-credentials each is a
     * service account in kube-system, and without it each ends the user agent. */
    const char *controllers;
};

/* clang-format off */
static const struct identity identities[CLIENT_ROLES] = {
    [CLIENT_OTHER] = { "client" },
    [CLIENT_KUBECTL] = { "kubectl", "kubectl oc" },
    [CLIENT_KUBE_SCHEDULER] = { "kube-scheduler", "kube-scheduler", "kube-scheduler" },
    [CLIENT_OTHER_SCHEDULER] = { "scheduler", "vc-scheduler koord-scheduler yunikorn-scheduler",
                                 "volcano-scheduler koord-scheduler" },
    [CLIENT_DESCHEDULER] = { "descheduler", "descheduler koord-descheduler",
                             "descheduler descheduler-sa koord-descheduler openshift-descheduler "
                             "openshift-descheduler-operand" },
    [CLIENT_NODE_AUTOSCALER] = { "cluster-autoscaler", "cluster-autoscaler karpenter",
                                 "cluster-autoscaler cluster-autoscaler-aws-cluster-autoscaler karpenter" },
    [CLIENT_NODE_CONTROLLER] = { CONTROLLER_MANAGER "/node-controller",
        .controllers = "node-controller pod-garbage-collector taint-eviction-controller "
                       "device-taint-eviction-controller" },
    [CLIENT_NAMESPACE_CONTROLLER] = { CONTROLLER_MANAGER "/namespace-controller",
        .controllers = "namespace-controller" },
    [CLIENT_OTHER_CONTROLLER] = { CONTROLLER_MANAGER, CONTROLLER_MANAGER, CONTROLLER_MANAGER,
        .controllers = "replicaset-controller replication-controller deployment-controller statefulset-controller "
                       "daemon-set-controller job-controller cronjob-controller generic-garbage-collector "
                       "ttl-after-finished-controller disruption-controller horizontal-pod-autoscaler "
                       "resourcequota-controller persistent-volume-binder attachdetach-controller "
                       "ephemeral-volume-controller resource-claim-controller pv-protection-controller "
                       "pvc-protection-controller ttl-controller" },
};
/* clang-format on */

/* A client's text, taken apart.  A part that is too long for its array is no known name either. */
struct client {
    char user[160], program[64];
    const char *component, *last_word;
};

static struct client split(const char *text)
{
    const char *space = strrchr(text, ' '); /* a user's name may have spaces, but a program's has none */
    struct client client = { .last_word = space ? space + 1 : "" };
    const char *slash = strchr(client.last_word, '/');
    memcpy(client.user, text, MIN(space ? (size_t)(space - text) : strlen(text), sizeof client.user - 1));
    /* A full stop starts a suffix, as in kubectl.exe or kubectl.1.33. */
    memcpy(client.program, client.last_word, MIN(strcspn(client.last_word, "/."), sizeof client.program - 1));
    client.component = slash ? slash + 1 : "";
    return client;
}

static const char *after(const char *text, const char *prefix)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool is_listed(const char *name, const char *names)
{
    return name && *name && names && is_one_of(name, names);
}

static const char *account_of(const char *user)
{
    if (starts_with(user, SERVICE_ACCOUNT))
        return strrchr(user, ':') + 1;
    return starts_with(user, "system:") ? after(user, "system:") : user;
}

static const char *controller_of(const struct client *client)
{
    if (starts_with(client->user, SYSTEM_ACCOUNT))
        return after(client->user, SYSTEM_ACCOUNT);
    return starts_with(client->component, SYSTEM_ACCOUNT) ? after(client->component, SYSTEM_ACCOUNT)
                                                          : client->component;
}

/* The role that the last word states, or CLIENT_ROLES. */
static enum client_role stated_role(const struct client *client)
{
    enum client_role role = strchr(client->user, ' ') ? 0 : CLIENT_ROLES;
    while (role < CLIENT_ROLES && !same(client->last_word, identities[role].word))
        role++;
    /* Anonymized traces of format 2 show some controllers only by this prefix. */
    return role == CLIENT_OTHER && starts_with(client->user, SYSTEM_ACCOUNT) ? CLIENT_OTHER_CONTROLLER : role;
}

enum client_role client_role(const char *text)
{
    struct client client = split(text);
    enum client_role stated = stated_role(&client);
    if (stated != CLIENT_ROLES)
        return stated;
    if (same(client.component, "scheduler") && is_one_of(client.program, COMBINED_PROGRAMS))
        return CLIENT_KUBE_SCHEDULER;
    /* KAI's scheduler has a common word for its name, and leaves binding to another program. */
    if (same(client.user, SERVICE_ACCOUNT "kai-scheduler:scheduler"))
        return CLIENT_OTHER_SCHEDULER;
    /* The program comes before the account, since programs may share or borrow credentials. */
    for (enum client_role role = 0; role < CLIENT_ROLES; role++)
        if (is_listed(client.program, identities[role].programs) ||
            is_listed(controller_of(&client), identities[role].controllers))
            return role;
    for (enum client_role role = 0; role < CLIENT_ROLES; role++)
        if (is_listed(account_of(client.user), identities[role].accounts))
            return role;
    return CLIENT_OTHER;
}

const char *client_role_word(enum client_role role)
{
    return identities[role].word;
}

const char *client_component(const char *user, const char *agent)
{
    char program[64];
    snprintf(program, sizeof program, "%.*s", (int)strcspn(agent, "/ "), agent);
    const char *last = strrchr(agent, '/');
    bool has_components = same(user, "system:" CONTROLLER_MANAGER) ||
                          is_listed(program, CONTROLLER_MANAGER " " COMBINED_PROGRAMS);
    return has_components && last && !strchr(last, ' ') ? last : "";
}
