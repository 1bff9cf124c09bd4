#include "policy/extender/consult.h"

#include "base/hash.h"

/* Each wait is real time, and a run may make a great many calls. */
enum { MOST_LATE_IN_A_ROW = 3 };

static const char *const verb_names[EXTENDER_VERBS] = { "filter", "prioritize", "preempt" };

void liaison_release(void *state)
{
    struct liaison *liaison = state;
    wire_release(&liaison->wire);
    connection_destroy(liaison->connection);
    parser_destroy(liaison->parser);
    text_release(&liaison->reply);
    reasons_release(&liaison->reasons);
    map_release(&liaison->last_answers);
}

bool consult_applies(const struct call *call)
{
    const struct extender *extender = call->args;
    const struct cycle *cycle = call->cycle;
    struct liaison *liaison = call->state;
    if (!cycle->run || cycle->run->failed || cycle->rehearsal)
        return false;
    liaison->wire.cluster = cycle->cluster;
    liaison->wire.run = cycle->run;
    EACH (resource, extender->managed)
        if (wire_pod_names(&liaison->wire, cycle->pod_id, catalog_text(cycle->cluster->catalog, *resource)))
            return true;
    return extender->managed.len == 0;
}

bool consult_is_live(const struct call *call)
{
    return call->cycle->run->trace;
}

void consult_fail(const struct call *call, enum extender_verb verb, const char *problem)
{
    const struct extender *extender = call->args;
    struct run *run = call->cycle->run;
    const struct run_pod *pod = &run->pods.at[call->cycle->pod_id];
    struct full_name room;
    run_fail(run,
             "the extender %s/%s failed for the pod %s/%s: %s; start or mend it, or go without it with --set "
             "extenders.skip=true",
             extender->endpoint.prefix, extender->verbs[verb],
             catalog_text(call->cycle->cluster->catalog, pod->namespace), run_pod_name(run, pod, &room),
             problem);
}

/* Upstream ignores every failure to prioritize.  An extender that is not there at all is not the policy that
 * the user meant to try, though. */
static void handle_failure(const struct call *call, enum extender_verb verb, enum delivery delivery,
                           const char *problem)
{
    const struct extender *extender = call->args;
    if (extender->ignorable || (verb == EXTENDER_PRIORITIZE && delivery != DELIVERY_IMPOSSIBLE))
        notes_count(&call->cycle->run->notes, NOTE_WARNING, problem,
                    "calls to the extender %s/%s failed, and were ignored as kube-scheduler would",
                    extender->endpoint.prefix, extender->verbs[verb]);
    else
        consult_fail(call, verb, problem);
}

static void charge(const struct call *call, enum extender_verb verb)
{
    struct cycle *cycle = call->cycle;
    const struct settings *settings = &cycle->run->settings;
    usec latency = setting_duration(settings, SET_EXTENDER_LATENCY);
    if (verb == EXTENDER_PRIORITIZE)
        cycle->score_time = latency;
    else
        cycle->filter_time += latency;
    if (settings->origin[SET_EXTENDER_LATENCY] == FROM_DEFAULT && !cycle->run->recorded)
        notes_count(&cycle->run->notes, NOTE_GUESS, "",
                    "calls to extenders are taken to last %s each; extenders.latency sets that",
                    duration_text(latency).text);
}

static enum delivery deliver(const struct call *call, enum extender_verb verb, json_t *request)
{
    const struct extender *extender = call->args;
    struct liaison *liaison = call->state;
    if (!liaison->connection) {
        liaison->connection = connection_create(&extender->endpoint);
        liaison->parser = parser_create();
    }
    json_object_set_new(request, "Pod", wire_pod(&liaison->wire, call->cycle->pod_id));
    char *body = canonical_json(request);
    enum delivery delivery =
        connection_post(liaison->connection, extender->verbs[verb], body, &liaison->reply);
    liaison->late_in_a_row[verb] = delivery == DELIVERY_LATE ? liaison->late_in_a_row[verb] + 1 : 0;
    free(body);
    return delivery;
}

static json_t *ask(const struct call *call, enum extender_verb verb, json_t *request, struct inquiry *inquiry)
{
    static json_t *(*const readers[EXTENDER_VERBS])(
        struct inquiry *, struct value) = { filter_answer, prioritize_answer, preempt_answer };
    struct liaison *liaison = call->state;
    if (liaison->late_in_a_row[verb] == MOST_LATE_IN_A_ROW) {
        json_decref(request);
        handle_failure(call, verb, DELIVERY_LATE,
                       "it timed out three times running, and is no longer waited for");
        return NULL;
    }
    enum delivery delivery = deliver(call, verb, request);
    if (delivery != DELIVERED) {
        handle_failure(call, verb, delivery, text_string(&liaison->reply));
        return NULL;
    }
    struct value reply;
    const char *malformed = parser_parse(liaison->parser, text_string(&liaison->reply), &reply);
    json_t *answer = malformed ? NULL : readers[verb](inquiry, reply);
    if (malformed)
        error_format(&inquiry->problem, "its reply is not JSON (%s)", malformed);
    if (!answer)
        handle_failure(call, verb, DELIVERY_FAILED, inquiry->problem.message);
    return answer;
}

/* A pod that is tried again and again mostly gets the same answer, which is kept once. */
static void keep(const struct call *call, enum extender_verb verb, json_t *answer)
{
    struct liaison *liaison = call->state;
    const struct cycle *cycle = call->cycle;
    char *json = canonical_json(json_incref(answer));
    int64_t digest = (int64_t)(hash_text(json) >> 1 | 1);
    uint64_t key = key_pair(cycle->pod_id, verb);
    if (map_get(&liaison->last_answers, key) == digest) {
        free(json);
        return;
    }
    map_set(&liaison->last_answers, key, digest);
    vec_push(cycle->run->answers, (struct run_answer){ cycle->pod_id, cycle->run->now, call->plugin->name,
                                                       verb_names[verb], json });
}

static json_t *recall(const struct call *call, enum extender_verb verb)
{
    const struct extender *extender = call->args;
    struct run *run = call->cycle->run;
    const struct run_answer *latest = NULL;
    EACH (answer, run->answers)
        if (answer->pod == call->cycle->pod_id && answer->time <= run->now &&
            same(answer->extender, call->plugin->name) && same(answer->verb, verb_names[verb]))
            latest = answer;
    if (!latest)
        notes_count(&run->notes, NOTE_WARNING, "",
                    "no answer of %s/%s on this pod is stored for that time, so it is left out",
                    extender->endpoint.prefix, extender->verbs[verb]);
    return latest ? json_loads(latest->json, 0, NULL) : NULL;
}

json_t *consult(const struct call *call, enum extender_verb verb, json_t *request, const uint32_t *nodes,
                size_t count)
{
    const struct extender *extender = call->args;
    const struct liaison *liaison = call->state;
    if (!consult_is_live(call))
        return recall(call, verb);
    struct inquiry inquiry = {
        .wire = &liaison->wire, .nodes = nodes, .count = count, .by_name = extender->caches_nodes
    };
    charge(call, verb);
    json_t *answer = ask(call, verb, request, &inquiry);
    if (!call->cycle->run->recorded)
        keep(call, verb, answer ? answer : json_null());
    return answer;
}
