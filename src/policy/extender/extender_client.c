#include "policy/extender/extender_client.h"

#include "base/hash.h"
#include "policy/extender/declaration.h"

/* A time-out costs real time, and a run may make very many calls.  So a verb is given up after this many
 * time-outs in a row. */
enum { MOST_LATE_IN_A_ROW = 3 };

static const char *const verb_names[EXTENDER_VERBS] = { "filter", "prioritize", "preempt" };

void extender_client_release(void *state)
{
    struct extender_client *client = state;
    wire_release(&client->wire);
    connection_destroy(client->connection);
    parser_destroy(client->parser);
    text_release(&client->reply);
    reasons_release(&client->reasons);
    map_release(&client->last_answers);
}

bool extender_client_applies(const struct call *call)
{
    const struct extender *extender = call->args;
    const struct cycle *cycle = call->cycle;
    struct extender_client *client = call->state;
    if (!cycle->run || cycle->run->failed || cycle->dry_run)
        return false;
    client->wire.cluster = cycle->cluster;
    client->wire.run = cycle->run;
    EACH (resource, extender->managed)
        if (wire_pod_requests(&client->wire, cycle->pod_id, catalog_text(cycle->cluster->catalog, *resource)))
            return true;
    return extender->managed.len == 0;
}

bool extender_client_is_live(const struct call *call)
{
    return call->cycle->run->trace;
}

void extender_client_fail(const struct call *call, enum extender_verb verb, const char *problem)
{
    const struct extender *extender = call->args;
    struct run *run = call->cycle->run;
    const struct run_pod *pod = &run->pods.at[call->cycle->pod_id];
    struct full_name room;
    run_fail(run,
             "the extender %s/%s failed for the pod %s/%s: %s; start or fix the extender, or skip it with "
             "--set extenders.skip=true",
             extender->endpoint.prefix, extender->verbs[verb],
             catalog_text(call->cycle->cluster->catalog, pod->namespace), run_pod_name(run, pod, &room),
             problem);
}

/* Upstream ignores every failed prioritize call.  But if the extender cannot be reached at all, the run would
 * not test the policy that the user meant, so the run fails. */
static void handle_failure(const struct call *call, enum extender_verb verb, enum delivery delivery,
                           const char *problem)
{
    const struct extender *extender = call->args;
    if (extender->ignorable || (verb == EXTENDER_PRIORITIZE && delivery != DELIVERY_IMPOSSIBLE))
        notes_count(&call->cycle->run->notes, NOTE_WARNING, problem,
                    "calls to the extender %s/%s failed; podsim ignored the failures, as kube-scheduler "
                    "would; check the extender",
                    extender->endpoint.prefix, extender->verbs[verb]);
    else
        extender_client_fail(call, verb, problem);
}

static void charge(const struct call *call, enum extender_verb verb)
{
    struct cycle *cycle = call->cycle;
    const struct settings *settings = &cycle->run->settings;
    usec latency = own_duration(settings, &extender_latency_setting);
    if (verb == EXTENDER_PRIORITIZE)
        cycle->score_time = latency;
    else
        cycle->filter_time += latency;
    if (own_origin(settings, &extender_latency_setting) == FROM_DEFAULT && !cycle->run->recorded)
        notes_count(&cycle->run->notes, NOTE_GUESS, "",
                    "calls to extenders are assumed to take %s each; change that with --set "
                    "extenders.latency=DURATION",
                    duration_text(latency).text);
}

static enum delivery deliver(const struct call *call, enum extender_verb verb, json_t *request)
{
    const struct extender *extender = call->args;
    struct extender_client *client = call->state;
    if (!client->connection) {
        client->connection = connection_create(&extender->endpoint);
        client->parser = parser_create();
    }
    json_object_set_new(request, "Pod", wire_pod(&client->wire, call->cycle->pod_id));
    char *body = canonical_json(request);
    enum delivery delivery = connection_post(client->connection, extender->verbs[verb], body, &client->reply);
    client->late_in_a_row[verb] = delivery == DELIVERY_LATE ? client->late_in_a_row[verb] + 1 : 0;
    free(body);
    return delivery;
}

static json_t *ask(const struct call *call, enum extender_verb verb, json_t *request,
                   struct extender_request *extender_request)
{
    static json_t *(*const readers[EXTENDER_VERBS])(
        struct extender_request *, struct value) = { filter_answer, prioritize_answer, preempt_answer };
    struct extender_client *client = call->state;
    if (client->late_in_a_row[verb] == MOST_LATE_IN_A_ROW) {
        json_decref(request);
        handle_failure(call, verb, DELIVERY_LATE,
                       "it timed out three times in a row, so podsim stopped calling it");
        return NULL;
    }
    enum delivery delivery = deliver(call, verb, request);
    if (delivery != DELIVERED) {
        handle_failure(call, verb, delivery, text_string(&client->reply));
        return NULL;
    }
    struct value reply;
    const char *malformed = parser_parse(client->parser, text_string(&client->reply), &reply);
    json_t *answer = malformed ? NULL : readers[verb](extender_request, reply);
    if (malformed)
        error_format(&extender_request->problem, "its reply is not JSON (%s)", malformed);
    if (!answer)
        handle_failure(call, verb, DELIVERY_FAILED, extender_request->problem.message);
    return answer;
}

/* A pod that is retried usually gets the same answer, so a repeated answer is not stored again. */
static void store_answer(const struct call *call, enum extender_verb verb, json_t *answer)
{
    struct extender_client *client = call->state;
    const struct cycle *cycle = call->cycle;
    char *json = canonical_json(json_incref(answer));
    int64_t digest = (int64_t)(hash_text(json) >> 1 | 1);
    uint64_t key = key_pair(cycle->pod_id, verb);
    if (map_get(&client->last_answers, key) == digest) {
        free(json);
        return;
    }
    map_set(&client->last_answers, key, digest);
    extender_answers *answers = run_state(cycle->run, &extender_declaration);
    vec_push(*answers, (struct extender_answer){ cycle->pod_id, cycle->run->now, call->plugin->name,
                                                 verb_names[verb], json });
}

static json_t *stored_answer(const struct call *call, enum extender_verb verb)
{
    const struct extender *extender = call->args;
    struct run *run = call->cycle->run;
    const struct extender_answer *latest = NULL;
    const extender_answers *answers = run_state(run, &extender_declaration);
    EACH (answer, *answers)
        if (answer->pod == call->cycle->pod_id && answer->time <= run->now &&
            same(answer->extender, call->plugin->name) && same(answer->verb, verb_names[verb]))
            latest = answer;
    if (!latest)
        notes_count(&run->notes, NOTE_WARNING, "",
                    "the results hold no answer from the extender %s/%s for this pod at that time, so the "
                    "extender is left out",
                    extender->endpoint.prefix, extender->verbs[verb]);
    return latest ? json_loads(latest->json, 0, NULL) : NULL;
}

json_t *extender_client_call(const struct call *call, enum extender_verb verb, json_t *request,
                             const uint32_t *nodes, size_t count)
{
    const struct extender *extender = call->args;
    const struct extender_client *client = call->state;
    if (!extender_client_is_live(call))
        return stored_answer(call, verb);
    struct extender_request extender_request = {
        .wire = &client->wire, .nodes = nodes, .count = count, .by_name = extender->caches_nodes
    };
    charge(call, verb);
    json_t *answer = ask(call, verb, request, &extender_request);
    if (!call->cycle->run->recorded)
        store_answer(call, verb, answer ? answer : json_null());
    return answer;
}
