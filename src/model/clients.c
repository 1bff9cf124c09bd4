#include "model/clients.h"

#include "base/text.h"

bool client_is_autoscaler(const char *client)
{
    return strstr(client, "cluster-autoscaler") || strstr(client, "karpenter");
}

bool client_is_descheduler(const char *client)
{
    return strstr(client, "descheduler");
}

bool client_is_scheduler(const char *client)
{
    return strstr(client, "scheduler") && !client_is_descheduler(client);
}

bool client_is_kube_scheduler(const char *client)
{
    return strstr(client, "kube-scheduler");
}

bool client_is_controller(const char *client)
{
    return strstr(client, "kube-controller-manager") ||
           starts_with(client, "system:serviceaccount:kube-system:");
}

bool client_clears_lost_nodes(const char *client)
{
    return strstr(client, "pod-garbage-collector") || strstr(client, "taint-eviction") ||
           strstr(client, "node-controller");
}
