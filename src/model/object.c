#include "model/object.h"

#include "base/text.h"

const char *kind_name(enum kind kind)
{
    static const char *const names[KINDS] = { "Pod",
                                              "Node",
                                              "Namespace",
                                              "Service",
                                              "PriorityClass",
                                              "PodDisruptionBudget",
                                              "PersistentVolume",
                                              "PersistentVolumeClaim",
                                              "Deployment",
                                              "ReplicaSet",
                                              "StatefulSet",
                                              "DaemonSet",
                                              "Job",
                                              "other" };
    return names[kind];
}

enum kind kind_named(const char *name)
{
    enum kind kind = 0;
    while (kind < KIND_OTHER && !same(name, kind_name(kind)))
        kind++;
    return kind;
}

int32_t int_or_percent_of(struct int_or_percent share, int32_t total, bool round_up)
{
    if (!share.percent)
        return share.value;
    int64_t pods = ((int64_t)share.value * total + (round_up ? 99 : 0)) / 100;
    return (int32_t)MIN(pods, INT32_MAX / 4);
}
