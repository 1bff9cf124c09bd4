/* policy_run.c - run a trace under a policy, by connecting its schedulers and components to an engine */
#include "engine/inflate_arrivals.h"
#include "policy/component/policy.h"
#include "policy/karpenter/pools.h"
#include "policy/kube/scheduler/scheduler.h"
#include "policy/node_usage/node_usage.h"
#include "policy/recorded/recorded.h"
#include "policy/volcano/hyper_nodes.h"
#include "policy/volcano/volcano.h"
#include "run/calibration.h"
#include "run/described_pods.h"
#include "run/node_costs.h"
#include "run/omissions.h"
#include "run/unlisted_budgets.h"
#include "run/volcano_policies.h"

size_t policy_scheduler_for(const struct policy *policy, const struct shape *shape, uint32_t *profile)
{
    for (size_t index = 0; index < policy->schedulers.len; index++) {
        *profile = kube_config_profile_for(policy->schedulers.at[index], shape);
        if (*profile != NONE)
            return index;
    }
    *profile = NONE;
    return 0;
}

/* A Policy's settings and --set override a scheduler's own clientConnection. */
static struct settings settings_for(const struct policy *policy, const struct kube_config *config,
                                    const struct trace *trace)
{
    struct settings settings = policy->settings;
    if (config->qps > 0 && settings.origin[SET_SCHEDULER_QPS] == FROM_DEFAULT)
        settings_put(&settings, SET_SCHEDULER_QPS, config->qps, FROM_POLICY);
    if (config->burst > 0 && settings.origin[SET_SCHEDULER_BURST] == FROM_DEFAULT)
        settings_put(&settings, SET_SCHEDULER_BURST, config->burst, FROM_POLICY);
    calibrate(trace, &settings);
    for (size_t type = 0; component_types[type]; type++)
        if (component_types[type]->calibrate)
            component_types[type]->calibrate(trace, &settings);
    return settings;
}

struct settings policy_settings(const struct policy *policy, const struct trace *trace)
{
    return settings_for(policy, policy->schedulers.at[0], trace);
}

static bool is_faulty(const struct policy *policy, const struct kube_config *config,
                      const struct catalog *catalog)
{
    bool faulty = !*policy->settings.faulty_scheduler;
    for (size_t i = 0; i < config->profile_count; i++)
        faulty |= same(catalog_text(catalog, config->profiles[i].name), policy->settings.faulty_scheduler);
    return faulty;
}

static void add_kube_schedulers(const struct policy *policy, struct engine *engine,
                                const struct replay_options *options)
{
    const struct trace *trace = engine_run(engine)->trace;
    EACH (config, policy->schedulers) {
        if ((*config)->explains_only)
            continue;
        struct settings settings = config > policy->schedulers.at ? settings_for(policy, *config, trace)
                                                                  : engine_run(engine)->settings;
        usec lag = 0;
        for (size_t i = 0; i < (*config)->profile_count; i++)
            lag += routing_apply(&policy->routing, (*config)->profiles[i].name, &settings);
        struct kube_scheduler_options scheduler = { *config,
                                                    policy->fallback,
                                                    settings.value[SET_SCHEDULER_QPS],
                                                    settings.value[SET_SCHEDULER_BURST],
                                                    options->reference,
                                                    is_faulty(policy, *config, &trace->catalog),
                                                    lag };
        engine_add_scheduler(engine, kube_scheduler_create(engine, &scheduler));
    }
}

static struct run *simulate(const struct policy *policy, const struct trace *trace,
                            const struct replay_options *options)
{
    struct settings settings = policy_settings(policy, trace);
    struct replay_options own = *options;
    EACH (route, policy->routing)
        own.views_lag |= route->cache_lag > 0;
    struct engine *engine = engine_create(trace, &settings, &own);
    engine_run(engine)->keeps_wait_periods = policy->keeps_wait_periods;
    if (policy->places_by_kube)
        add_kube_schedulers(policy, engine, options);
    for (size_t type = 0; component_types[type]; type++)
        if ((policy->components[type] || component_types[type]->is_built_in) && component_types[type]->join)
            component_types[type]->join(policy->components[type], policy, engine, options);
    if (trace->demand.inflation > 0)
        engine_add_controller(engine, inflate_arrivals_create(engine));
    if (options->extension.join)
        options->extension.join(options->extension.context, engine);
    struct run *run = engine_replay(engine);
    run_note_described_pods(run);
    run_note_unlisted_budgets(run);
    run_note_volcano_policies(run);
    ignore_omissions(&run->notes, policy->ignored, (word_list){ 0 });
    notes_merge(&run->notes, &trace->demand_notes);
    if (!policy_component(policy, &volcano_component))
        note_ignored_topologies(&run->notes, trace);
    run_note_missed_what_if(run);
    return run;
}

static int check_trace(const struct policy *policy, const struct trace *trace, struct error *err)
{
    if (policy->recorded && trace->demand.what_ifs.len)
        return error_set(err, "-p recorded shows history as it happened, so what-if options cannot apply to "
                              "it; choose a simulated policy, such as -p default");
    if (policy->recorded && !trace_records_pods(trace))
        return error_set(err, "the input records no pods; collect an audit log with pods, pods/binding and "
                              "pods/status at level RequestResponse, or replay manifests with -p default");
    if (policy->recorded)
        return 0;
    if (trace_node_count(trace) == 0 && !policy_component(policy, &karpenter_component))
        return error_set(err, "the input has no nodes; add the output of `kubectl get nodes -o yaml` as "
                              "another input, or use -p recorded, which needs no nodes");
    if (trace->demand.tasks.len == 0 && trace->demand.workloads.len == 0)
        return error_set(err, "the input has no pods or workloads; give an audit log with pods at level "
                              "RequestResponse, `kubectl get pods -A -o yaml`, or manifests");
    return 0;
}

static bool has_job_managed_elsewhere(const struct trace *trace)
{
    EACH (workload, trace->demand.workloads)
        if (workload->managed_elsewhere)
            return true;
    return false;
}

struct run *policy_run(const struct policy *policy, const struct trace *trace,
                       const struct replay_options *options, struct error *err)
{
    if (!options->may_lack_pods && check_trace(policy, trace, err))
        return NULL;
    struct run *run = policy->recorded ? recorded_run(policy, trace, options->until, NULL)
                                       : simulate(policy, trace, options);
    if (!options->may_lack_pods && run->pods.len == 0 && run->gang_waits.len == 0 &&
        !has_job_managed_elsewhere(trace))
        run_fail(run, options->until != NEVER
                          ? "no pods were created before --until; give a longer duration"
                          : "the input's workloads create no pods; raise their replicas, or add the output "
                            "of `kubectl get pods -A -o yaml` as another input");
    if (run->failed) {
        *err = run->failure;
        run_destroy(run);
        return NULL;
    }
    if (policy->recorded && run_note_described_pods(run))
        ignore_omissions(&run->notes, policy->ignored, (word_list){ 0 });
    run->seed = options->seed;
    node_usage_measure(run);
    notes_merge(&run->notes, &policy->notes);
    struct pricing pricing = policy_pricing(policy, trace);
    node_costs_compute(run, &pricing);
    return run;
}
