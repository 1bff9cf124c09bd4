#include "analysis/fit/change_replay.h"

#include "policy/queues/batch_systems.h"

int change_replay_build(struct change_replay *replay, const struct replay_setup *setup,
                        const struct trace *source, const write_list *writes, usec until)
{
    struct load_options options = { .until = until, .places = setup->places, .applied = &replay->applied };
    replay->trace = trace_of_writes(source, writes->at, writes->len, &options, setup->err);
    return replay->trace ? 0 : -1;
}

static bool load_policy(struct change_replay *replay, const struct replay_setup *setup)
{
    policy_destroy(replay->policy);
    replay->requested_policy = setup->policy;
    text_format(&replay->policy_name, "%s", setup->policy);
    replay->policy =
        load_with_batch_systems(replay->trace, &replay->policy_name, setup->load_policy, setup->context);
    return replay->policy;
}

struct watch {
    struct controller controller;
    struct engine *engine;
    struct change_replay *replay;
    usec stops_from, checked_at;
    size_t checked_pods;
    bool has_stopped;
};

static bool is_stopping_work(const struct watch *watch, const struct run *run, const struct run_pod *pod)
{
    return pod->workload == NONE
               ? pod->created >= watch->stops_from
               : run->trace->demand.workloads.at[pod->workload].submitted >= watch->stops_from;
}

static bool overrules(struct controller *self, const struct step *step)
{
    struct watch *watch = (struct watch *)self;
    const struct run *run = engine_run(watch->engine);
    if (step->time < watch->stops_from || (step->type != STEP_WORKLOAD && step->type != STEP_ARRIVE))
        return false;
    for (; step->time > watch->checked_at && watch->checked_pods < run->pods.len; watch->checked_pods++) {
        const struct run_pod *pod = &run->pods.at[watch->checked_pods];
        watch->has_stopped |=
            pod->scheduled == NEVER && run_pod_is_active(pod) && is_stopping_work(watch, run, pod);
    }
    watch->checked_at = step->time;
    return watch->has_stopped;
}

static void keep_final_states(struct controller *self)
{
    struct watch *watch = (struct watch *)self;
    struct engine *engine = watch->engine;
    for (uint32_t pod = 0; pod < engine_run(engine)->pods.len; pod++)
        vec_push(watch->replay->final_states, engine_rollout_state(engine, pod));
}

static void leave_to_owner(struct controller *self)
{
    (void)self;
}

static void join(void *context, struct engine *engine)
{
    struct watch *watch = context;
    watch->engine = engine;
    engine_add_controller(engine, &watch->controller);
}

int change_replay_run(struct change_replay *replay, const struct replay_setup *setup, usec stops_from)
{
    static const struct controller_ops ops = { .overrules = overrules,
                                               .finish = keep_final_states,
                                               .destroy = leave_to_owner };
    struct watch watch = { .controller = { &ops, NEVER }, .replay = replay, .stops_from = stops_from };
    struct replay_options options = { .seed = setup->seed,
                                      .until = NEVER,
                                      .may_lack_pods = true,
                                      .progress = setup->progress,
                                      .extension = { join, &watch } };
    if (!load_policy(replay, setup))
        return -1;
    if (replay->policy->recorded)
        return error_set(setup->err,
                         "-p recorded shows history as it happened, so no manifests can be applied "
                         "under it; choose a simulated policy, such as -p default");
    replay->run = policy_run(replay->policy, replay->trace, &options, setup->err);
    return replay->run ? 0 : -1;
}

void change_replay_release(struct change_replay *replay)
{
    run_destroy(replay->run);
    policy_destroy(replay->policy);
    trace_destroy(replay->trace);
    vec_release(replay->applied);
    vec_release(replay->final_states);
    text_release(&replay->policy_name);
    *replay = (struct change_replay){ 0 };
}
