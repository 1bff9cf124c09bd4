#include "policy/kube/scheduler/binding.h"

#include "policy/kube/scheduler/accounting.h"

void send_binding(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice)
{
    account_until_now(scheduler, queued, true);
    queued->cycle_end = MAX(scheduler->busy_until, engine_now(scheduler->engine));
    queued->sent_at = bucket_take(&scheduler->bucket, queued->cycle_end);
    EACH (index, scheduler->config->profiles[queued->profile].order[AT_BIND]) {
        if (node == NONE || !scheduler->config->profiles[queued->profile].plugins[*index].plugin->bind)
            continue;
        const struct call *call = framework_call(scheduler->framework, queued->pod, queued->profile, *index);
        node = call->plugin->bind(call, node) ? node : NONE;
    }
    scheduler->run->pods.at[queued->pod].gpu = cluster_pod(scheduler->view, queued->pod)->gpu;
    engine_assume_devices(scheduler->engine, scheduler->view, queued->pod);
    engine_bind(scheduler->engine, queued->pod, node, choice,
                queued->sent_at + setting_duration(&scheduler->run->settings, SET_API_LATENCY));
}
