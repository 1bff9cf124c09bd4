/* scheduler.h - a model of kube-scheduler, as a scheduler that the engine runs */
#ifndef POLICY_KUBE_SCHEDULER_SCHEDULER_H
#define POLICY_KUBE_SCHEDULER_SCHEDULER_H

#include "engine/scheduler.h"
#include "policy/kube/framework/config.h"

struct kube_scheduler_options {
    const struct kube_config *config;
    const struct kube_config *fallback; /* the default configuration, for cures.fallback */
    double qps, burst;
    bool reference, faulty;
    usec lag;
};

/* The engine owns the result, and destroys it. */
struct scheduler *kube_scheduler_create(struct engine *engine, const struct kube_scheduler_options *options);

#endif
