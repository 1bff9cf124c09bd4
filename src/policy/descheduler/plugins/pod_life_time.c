/* pod_life_time.c - evict pods by age, state or condition, oldest first
 *
 * In podsim, a pod on a node is either starting or running.  Containers never crash, and finished pods are
 * removed. */
#include "policy/descheduler/pass.h"

/* clang-format off */
#define STATES "Running Pending ContainerCreating PodInitializing Succeeded Failed Unknown NodeAffinity NodeLost " \
    "Shutdown UnexpectedAdmissionError ImagePullBackOff CrashLoopBackOff CreateContainerConfigError ErrImagePull " \
    "CreateContainerError InvalidImageName OOMKilled Error Completed DeadlineExceeded Evicted ContainerCannotRun StartError"
enum { WHILE_RUNNING = 1, WHILE_STARTING = 2 | 4 | 8 };

static const struct field fields[] = {
    SCOPE_FIELDS, OBJECT("ownerKinds", choice_list_fields), INTEGER("maxPodLifeTimeSeconds"), TEXTS("states"),
    OBJECTS("conditions", FIELDS(TEXT("type"), TEXT("status"), TEXT("reason"),
                                 INTEGER("minTimeSinceLastTransitionSeconds"), DROP(""))),
    TEXTS("exitCodes"), FLAG("includingInitContainers"), FLAG("includingEphemeralContainers"), ARGS_END,
};
/* clang-format on */

/* The pod conditions that one entry of `conditions` matches, and how long they must have held. */
struct condition_test {
    bool scheduled; /* PodScheduled and Initialized, which are true from the pod's binding */
    bool unready, ready;
    usec age;
};

struct args {
    struct scope scope;
    struct choice_lists owners;
    usec age; /* the age from which a pod is evicted; 0 for any age */
    uint64_t states;
    SPAN(struct condition_test) conditions;
};

static struct condition_test read_condition(const struct args_reading *reading, struct value value)
{
    const char *type = text_at(value, "type");
    const char *status = text_at(value, "status");
    const char *reason = text_at(value, "reason");
    bool readiness = !*type || is_one_of(type, "Ready ContainersReady PodReadyToStartContainers");
    bool holds = (!*status || same(status, "True")) && !*reason;
    struct condition_test test = {
        .scheduled = holds && (!*type || is_one_of(type, "PodScheduled Initialized")),
        .unready = readiness && (!*status || same(status, "False")) &&
                   (!*reason || same(reason, "ContainersNotReady")),
        .ready = readiness && holds,
        .age = decode_seconds(reading->decoder, value, "minTimeSinceLastTransitionSeconds", 0),
    };
    if (value_length(value) == 0)
        decode_fail(reading->decoder, "conditions",
                    "an entry in conditions is empty; give a type, a status, a reason or "
                    "minTimeSinceLastTransitionSeconds");
    if (!test.scheduled && !test.unready && !test.ready)
        args_warn(reading, "conditions",
                  "name a pod condition that podsim does not model, so that entry matches no pod");
    return test;
}

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    usec longest = decode_seconds(reading->decoder, value, "maxPodLifeTimeSeconds", NEVER);
    args->scope = args_scope(reading, value);
    args->owners = args_choice_lists(reading, value, "ownerKinds", false);
    /* Upstream needs an age, in whole seconds, that is strictly above the maximum. */
    args->age = longest == NEVER ? 0 : longest + SECOND;
    args->states = args_choices(reading, value, "states", STATES);
    VEC(struct condition_test) conditions = { 0 };
    EACH_CHILD (item, value_at(value, "conditions"))
        vec_push(conditions, read_condition(reading, item.value));
    arena_keep(&reading->decoder->catalog->arena, args->conditions, conditions);
    if (args->states > (WHILE_RUNNING | WHILE_STARTING))
        args_warn(reading, "states",
                  "name a pod state that podsim does not model, so that state matches no pod; a pod on a "
                  "node is only ever starting or running");
    if (value_length(value_at(value, "exitCodes"))) {
        args_warn(reading, "exitCodes",
                  "name exit codes, which podsim does not model, so the plugin evicts nothing");
        args->scope.labels.matches_nothing = true;
    } else if (!args->age && !args->states && !args->conditions.len) {
        decode_fail(
            reading->decoder, reading->name,
            "the plugin has no criterion; give maxPodLifeTimeSeconds, states, conditions or exitCodes");
    }
    return args;
}

/* A pod that was already on its node may have been ready since before the trace began. */
static usec ready_since(const struct pass *pass, uint32_t pod)
{
    const struct run_pod *row = &pass->run->pods.at[pod];
    return cluster_pod(pass->cluster, pod)->started - pass->run->trace->origin + row->ready - row->started;
}

/* The time from which the pod, in its current state, meets every criterion.  NEVER if it cannot. */
static usec due_at(const struct pass *pass, const struct args *args, const struct pod_info *info)
{
    if (args->states && !(args->states & (info->running ? WHILE_RUNNING : WHILE_STARTING)))
        return NEVER;
    if (args->owners.include.len + args->owners.exclude.len &&
        !choice_lists_allow(&args->owners, symbols_find(&pass->cluster->catalog->symbols,
                                                        pod_index_owner_kind(&pass->pod_index, info).text)))
        return NEVER;
    usec met = args->conditions.len ? NEVER : info->created;
    EACH (test, args->conditions) {
        if (test->scheduled || (test->unready && !info->ready))
            met = MIN(met, info->bound + test->age);
        if (test->ready && info->ready)
            met = MIN(met, ready_since(pass, info->pod) + test->age);
    }
    return MAX(met, info->created + args->age);
}

static int oldest_first(const void *left, const void *right)
{
    const struct pod_info *a = *(struct pod_info *const *)left;
    const struct pod_info *b = *(struct pod_info *const *)right;
    return a->created != b->created ? COMPARE(a->created, b->created) : pods_by_draw(left, right);
}

static void find_due(struct pass *pass, const struct args *args, struct group *group, pod_info_list *due)
{
    if (pod_index_oldest(group) + args->age > pass->now) {
        pass_recheck_at(pass, pod_index_oldest(group) + args->age);
        return;
    }
    EACH (member, group->members) {
        usec time =
            pass_covers(pass, (*member)->node) && !(*member)->leaving ? due_at(pass, args, *member) : NEVER;
        if (time > pass->now)
            pass_recheck_at(pass, time);
        else if (pass_may_evict(pass, *member))
            vec_push(*due, *member);
    }
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    pod_info_list due = { 0 };
    EACH (group, pass->pod_index.live[BY_SHAPE])
        if (scope_has(&args->scope, group_shape(*group)))
            find_due(pass, args, *group, &due);
    vec_sort(due, oldest_first);
    pass_evict_each(pass, &due);
    vec_release(due);
}

const struct deschedule_plugin pod_life_time_plugin = {
    .name = "PodLifeTime",
    .point = POINT_DESCHEDULE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no pod that it selects is old enough",
};
