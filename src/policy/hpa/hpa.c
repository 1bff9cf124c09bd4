/* hpa.c - the controller of HorizontalPodAutoscalers: when each syncs, and what it then does
 *
 * Each autoscaler syncs once in a period, counted from its creation.  One that has reached its recommendation
 * is idle: its syncs are skipped until its pods, its load or its objects change. */
#include "base/heap.h"
#include "policy/component/component.h"
#include "policy/hpa/behavior.h"
#include "policy/hpa/targets.h"

/* After the trace's end, an autoscaler may change direction this many times, so that the run ends. */
enum { MOST_LATE_TURNS = 20 };

enum { NO_RECOMMENDATION = -1 };

enum problem {
    INVALID,
    UNKNOWN_METRIC,
    LACKS_REQUEST,
    SHARES_TARGET,
    CANNOT_GROW,
    NEVER_SETTLES,
    NO_TARGET,
    PROBLEMS
};

static const char *const problem_texts[PROBLEMS] = {
    [INVALID] = "would be refused by the API server, so they do nothing; give a maxReplicas of at least "
                "minReplicas, and a type, value and periodSeconds in each policy",
    [UNKNOWN_METRIC] =
        "have a metric that the table of usage does not give, so they never scale down and may "
        "scale up too little; podsim knows only the cpu and memory of whole pods",
    [LACKS_REQUEST] = "cannot compute a utilization, as in Kubernetes, because a container lacks a request; "
                      "give every container one",
    [SHARES_TARGET] =
        "share their target with another, so they ignore their metrics, as in Kubernetes; keep one",
    [CANNOT_GROW] = "asked for more replicas than podsim gives their target; lower maxReplicas",
    [NEVER_SETTLES] = "would scale up and down for ever, so podsim stopped them after the trace's end; use "
                      "--until to simulate for longer",
    [NO_TARGET] =
        "do nothing, because their target is not in the input or its controller is not modelled; add "
        "the workload and all of its pods",
};

struct autoscaler {
    struct hpa_target *target; /* NULL while the autoscaler does not exist */
    struct hpa_history history;
    usec created;
    usec synced;    /* its last sync that was due */
    usec due;       /* the next sync that could change something, or NEVER */
    usec next_sync; /* the same, except that --reference skips none */
    /* While it waits out a stabilization window, its syncs reuse this until its pods or its load change. */
    struct {
        int32_t replicas, from_replicas;
        usec until;
    } recommendation;
    bool is_idle;
    bool repeats; /* the skipped syncs repeat its last recommendation */
    bool last_went_up;
    int late_turns;
    bool problems[PROBLEMS];
};

struct hpa_controller {
    struct controller base;
    struct hpa_targets targets;
    struct replica_calculator calculator;
    struct autoscaler *autoscalers; /* by id */
    heap syncs;                     /* an entry counts only if it has its autoscaler's next_sync */
    usec period;
    usec last_sync;   /* a log does not show the demand after its end */
    size_t last_busy; /* where has_work starts its search */
    bool has_until, reference;
};

static struct hpa_controller *controller_of(struct controller *self)
{
    return (struct hpa_controller *)self;
}

static struct hpa_figures *figures_of(const struct hpa_controller *controller,
                                      const struct autoscaler *autoscaler)
{
    return vec_address(*controller->targets.figures, (size_t)(autoscaler - controller->autoscalers));
}

static const struct hpa_spec *spec_of(const struct hpa_controller *controller,
                                      const struct autoscaler *autoscaler)
{
    return figures_of(controller, autoscaler)->object->decoded;
}

/* The autoscaler's first sync at or after `time`, or NEVER. */
static usec sync_from(const struct hpa_controller *controller, const struct autoscaler *autoscaler, usec time)
{
    if (time == NEVER)
        return NEVER;
    usec sync = autoscaler->created + round_down(MAX(0, time - autoscaler->created - 1), controller->period) +
                controller->period;
    return sync <= controller->last_sync ? sync : NEVER;
}

static void plan_sync(struct hpa_controller *controller, struct autoscaler *autoscaler, usec time)
{
    autoscaler->next_sync = time;
    if (time == NEVER)
        return;
    heap_push(&controller->syncs,
              (struct heap_entry){ .first = time, .id = (uint32_t)(autoscaler - controller->autoscalers) });
    controller->base.wake_at = MIN(controller->base.wake_at, time);
}

/* Leave the history as if every sync before `sync` had been made. */
static void end_idleness(const struct hpa_controller *controller, struct autoscaler *autoscaler, usec sync)
{
    if (autoscaler->repeats && sync != NEVER)
        vec_last(autoscaler->history.recommendations).time = sync - controller->period;
    autoscaler->is_idle = autoscaler->repeats = false;
}

static void wake_autoscalers_of(struct hpa_controller *controller, const struct hpa_target *target)
{
    EACH (id, target->autoscalers) {
        struct autoscaler *autoscaler = &controller->autoscalers[*id];
        autoscaler->recommendation.until = 0;
        if (!autoscaler->is_idle)
            continue;
        autoscaler->due = sync_from(controller, autoscaler,
                                    MAX(engine_now(controller->targets.engine), autoscaler->synced + 1));
        end_idleness(controller, autoscaler, autoscaler->due);
        plan_sync(controller, autoscaler, autoscaler->due);
    }
}

static double tolerance_of(const struct hpa_controller *controller, const struct hpa_rules *rules)
{
    return rules->tolerance >= 0 ? rules->tolerance
                                 : own_value(&controller->targets.run->settings, &hpa_tolerance_setting);
}

/* The most that any metric asks for.  While one of them fails, the others cannot scale down. */
static int32_t recommend(struct hpa_controller *controller, struct autoscaler *autoscaler,
                         const struct usage_sample *sample)
{
    const struct hpa_spec *spec = spec_of(controller, autoscaler);
    struct replica_calculator *calculator = &controller->calculator;
    int32_t most = NO_RECOMMENDATION;
    bool one_fails = false;
    hpa_target_measure(&controller->targets, autoscaler->target, calculator);
    calculator->tolerance_up = tolerance_of(controller, &spec->up);
    calculator->tolerance_down = tolerance_of(controller, &spec->down);
    EACH (metric, spec->metrics) {
        bool is_known = metric->resource != NONE && sample->amounts[metric->resource] != USAGE_UNKNOWN;
        int32_t replicas = is_known
                               ? replicas_for_metric(calculator, metric, sample->amounts[metric->resource])
                               : NO_RECOMMENDATION;
        autoscaler->problems[UNKNOWN_METRIC] |= !is_known;
        autoscaler->problems[LACKS_REQUEST] |= replicas == NO_REQUEST;
        one_fails |= replicas < 0;
        most = MAX(most, replicas);
    }
    return one_fails && most < calculator->current ? NO_RECOMMENDATION : most;
}

/* 0 replicas switch an autoscaler off. */
static int32_t within_bounds(const struct hpa_spec *spec, int32_t replicas)
{
    return replicas && spec->least <= spec->most ? MIN(MAX(replicas, spec->least), spec->most) : replicas;
}

/* Return the replicas to scale to, and set `is_idle` and `repeats`. */
static int32_t decide(struct hpa_controller *controller, struct autoscaler *autoscaler, usec now)
{
    const struct hpa_spec *spec = spec_of(controller, autoscaler);
    const struct hpa_target *target = autoscaler->target;
    struct usage_sample sample = usage_at(target->series, now);
    int32_t current = target->desired;
    autoscaler->is_idle = true;
    autoscaler->repeats = false;
    if (current == 0 || autoscaler->problems[NEVER_SETTLES] ||
        !hpa_is_modelled(spec, &sample, controller->targets.run->trace->log_events))
        return current;
    bool has_usage = hpa_known_metrics(spec, &sample);
    figures_of(controller, autoscaler)->had_usage |= has_usage;
    autoscaler->problems[SHARES_TARGET] |= target->autoscalers.len > 1;
    if (autoscaler->history.recommendations.len == 0)
        hpa_history_recommend(&autoscaler->history, now, current);
    if (within_bounds(spec, current) != current || !has_usage || target->autoscalers.len > 1)
        return within_bounds(spec, current);
    if (now >= autoscaler->recommendation.until || current != autoscaler->recommendation.from_replicas ||
        controller->reference) {
        autoscaler->recommendation.replicas = recommend(controller, autoscaler, &sample);
        autoscaler->recommendation.from_replicas = current;
        autoscaler->recommendation.until = usage_next_change(target->series, now);
    }
    int32_t recommended = autoscaler->recommendation.replicas;
    if (recommended == NO_RECOMMENDATION)
        return current;
    hpa_history_recommend(&autoscaler->history, now, recommended);
    autoscaler->is_idle = autoscaler->repeats =
        hpa_next_replicas(&(struct hpa_history){ 0 }, spec, now, current, recommended) == current;
    return hpa_next_replicas(&autoscaler->history, spec, now, current, recommended);
}

static void scale(struct hpa_controller *controller, struct autoscaler *autoscaler, usec now,
                  int32_t replicas)
{
    const struct hpa_target *target = autoscaler->target;
    int32_t before = target->desired;
    bool is_late = !controller->has_until && now > controller->targets.run->trace->end;
    autoscaler->is_idle = autoscaler->repeats = false;
    int32_t after = engine_scale(controller->targets.engine, target->workload, replicas);
    autoscaler->problems[CANNOT_GROW] |= after < replicas;
    if (after == before) {
        autoscaler->is_idle = true;
        return;
    }
    figures_of(controller, autoscaler)->scalings++;
    hpa_history_scale(&autoscaler->history, spec_of(controller, autoscaler), now, after - before);
    autoscaler->late_turns += is_late && autoscaler->last_went_up != (after > before);
    autoscaler->last_went_up = after > before;
    autoscaler->problems[NEVER_SETTLES] = autoscaler->late_turns > MOST_LATE_TURNS;
    wake_autoscalers_of(controller, target);
}

static void sync_autoscaler(struct hpa_controller *controller, struct autoscaler *autoscaler, usec now)
{
    bool is_due = now == autoscaler->due;
    hpa_targets_follow_scalings(&controller->targets);
    if (is_due) {
        end_idleness(controller, autoscaler, now);
        autoscaler->synced = now;
    }
    int32_t replicas = decide(controller, autoscaler, now);
    if (replicas != autoscaler->target->desired)
        scale(controller, autoscaler, now, replicas);
    usec next = sync_from(controller, autoscaler, now + 1);
    autoscaler->due = autoscaler->is_idle ? sync_from(controller, autoscaler,
                                                      usage_next_change(autoscaler->target->series, now))
                                          : next;
    plan_sync(controller, autoscaler, controller->reference ? next : autoscaler->due);
}

static void wake(struct controller *self)
{
    struct hpa_controller *controller = controller_of(self);
    struct heap_entry sync = heap_pop(&controller->syncs);
    if (controller->autoscalers[sync.id].next_sync == sync.first)
        sync_autoscaler(controller, &controller->autoscalers[sync.id], sync.first);
    self->wake_at = controller->syncs.len ? controller->syncs.at[0].first : NEVER;
}

static bool has_work(struct controller *self)
{
    struct hpa_controller *controller = controller_of(self);
    hpa_targets_follow_scalings(&controller->targets);
    size_t count = controller->targets.figures->len;
    for (size_t tried = 0; tried < count;
         tried++, controller->last_busy = (controller->last_busy + 1) % count) {
        const struct autoscaler *autoscaler = &controller->autoscalers[controller->last_busy];
        const struct hpa_target *target = autoscaler->target;
        if (target && autoscaler->due != NEVER &&
            (target->series ||
             within_bounds(spec_of(controller, autoscaler), target->desired) != target->desired))
            return true;
    }
    return false;
}

static void leave_target(struct hpa_controller *controller, uint32_t id)
{
    struct hpa_target *target = controller->autoscalers[id].target;
    if (!target)
        return;
    hpa_target_account(&controller->targets, target);
    wake_autoscalers_of(controller, target);
    index_vec_remove(&target->autoscalers, id);
    controller->autoscalers[id].target = NULL;
}

static void put_autoscaler(struct hpa_controller *controller, const struct object *object)
{
    struct autoscaler *autoscaler = &controller->autoscalers[object->id];
    struct hpa_target *target = hpa_target_named_by(&controller->targets, object);
    const struct hpa_spec *spec = object->decoded;
    bool is_new = !autoscaler->target;
    leave_target(controller, object->id);
    if (is_new) {
        hpa_history_release(&autoscaler->history);
        autoscaler->history.default_window =
            own_duration(&controller->targets.run->settings, &hpa_window_setting);
        autoscaler->created = autoscaler->synced = engine_now(controller->targets.engine);
        autoscaler->is_idle = true;
    }
    hpa_target_account(&controller->targets, target);
    figures_of(controller, autoscaler)->object = object;
    autoscaler->problems[INVALID] |= spec->most < spec->least;
    autoscaler->target = target;
    vec_push(target->autoscalers, object->id);
    wake_autoscalers_of(controller, target);
}

static void follow_pod(struct hpa_controller *controller, uint32_t pod, bool is_new)
{
    struct hpa_targets *targets = &controller->targets;
    struct hpa_target *target = hpa_target_of(targets, targets->run->pods.at[pod].workload);
    if (!target)
        return;
    const struct pod *state = &engine_truth(targets->engine)->pods.at[pod];
    hpa_target_set_ready(targets, target, pod,
                         state->shape && !state->terminating && engine_pod_is_ready(targets->engine, pod));
    if (!target->series)
        return;
    if (is_new)
        vec_push(target->pods, pod);
    wake_autoscalers_of(controller, target);
}

static void observe(struct controller *self, const struct change *change)
{
    struct hpa_controller *controller = controller_of(self);
    if (change_is_pod(change)) {
        if (change->type != CHANGE_POD_NOMINATED)
            follow_pod(controller, change->id, change_adds_pod(change));
    } else if (change->type == CHANGE_PUT && change->object->kind == KIND_HPA) {
        put_autoscaler(controller, change->object);
    } else if (change->type == CHANGE_DROP && change->object->kind == KIND_HPA) {
        leave_target(controller, change->object->id);
        controller->autoscalers[change->object->id].next_sync = NEVER;
    }
}

static void observe_readiness(struct controller *self, uint32_t pod)
{
    follow_pod(controller_of(self), pod, false);
}

/* Overrules nothing, but a step is the only notice that a workload changes. */
static bool observe_step(struct controller *self, const struct step *step)
{
    struct hpa_controller *controller = controller_of(self);
    bool is_workloads = step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE;
    const struct hpa_target *target =
        is_workloads ? hpa_target_of(&controller->targets, step->subject) : NULL;
    if (target)
        wake_autoscalers_of(controller, target);
    return false;
}

/* Whether the real autoscaler might make pods that the model does not. */
static bool is_omission(const struct run *run, const struct object *object, enum problem problem)
{
    const struct hpa_spec *spec = object->decoded;
    struct workload target = { .namespace = object->namespace, .name = spec->target_name };
    return problem == UNKNOWN_METRIC || problem == CANNOT_GROW ||
           (problem == NO_TARGET && !run->trace->log_events && usage_series_of(&run->trace->usage, &target));
}

static void finish(struct controller *self)
{
    struct hpa_controller *controller = controller_of(self);
    struct run *run = controller->targets.run;
    EACH (target, controller->targets.all)
        hpa_target_account(&controller->targets, target);
    EACH (figures, *controller->targets.figures) {
        if (!figures->object)
            continue;
        struct autoscaler *autoscaler = &controller->autoscalers[figures->object->id];
        autoscaler->problems[NO_TARGET] = !figures->had_target;
        for (enum problem problem = 0; problem < PROBLEMS; problem++)
            if (autoscaler->problems[problem])
                notes_count(
                    &run->notes,
                    is_omission(run, figures->object, problem) ? NOTE_INCOMPLETE_INPUT : NOTE_WARNING,
                    catalog_full_name(run->catalog, figures->object->namespace, figures->object->name).text,
                    "HorizontalPodAutoscalers %s", problem_texts[problem]);
    }
}

static void destroy(struct controller *self)
{
    struct hpa_controller *controller = controller_of(self);
    for (size_t id = 0; id < controller->targets.figures->len; id++)
        hpa_history_release(&controller->autoscalers[id].history);
    hpa_targets_release(&controller->targets);
    replica_calculator_release(&controller->calculator);
    vec_release(controller->syncs);
    free(controller->autoscalers);
    free(controller);
}

static void join(const void *config, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops ops = { .observe = observe,
                                               .observe_readiness = observe_readiness,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .overrules = observe_step,
                                               .finish = finish,
                                               .destroy = destroy };
    const struct run *run = engine_run(engine);
    size_t count = catalog_count(&run->trace->catalog, KIND_HPA);
    (void)config, (void)policy;
    if (count == 0)
        return;
    struct hpa_controller *controller = NEW(struct hpa_controller, 1);
    *controller = (struct hpa_controller){
        .base = { &ops, NEVER },
        .calculator = { .catalog = run->catalog },
        .autoscalers = NEW(struct autoscaler, count),
        .period = own_duration(&run->settings, &hpa_period_setting),
        .last_sync = run->trace->log_events && options->until == NEVER ? run->trace->end : NEVER,
        .has_until = options->until != NEVER,
        .reference = options->reference,
    };
    hpa_targets_init(&controller->targets, engine);
    engine_add_controller(engine, &controller->base);
}

const struct component_type hpa_component = {
    .name = "hpa", .is_built_in = true, .declaration = &hpa_declaration, .join = join
};
