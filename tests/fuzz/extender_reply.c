/* Any text as an extender's reply to each of its verbs.  Nothing is contacted.
 *
 * A reply is either refused with a reason, or gives an answer that the scheduler can act on unchecked. */
#include "base/text.h"
#include "input/load.h"
#include "policy/extender/replies.h"
#include "tests/fuzz/fuzz.h"

/* Nodes a and b are sent to the extender, and c is not.  Pods 0 and 1 are on a, and pod 2 is on b. */
static const char manifests[] =
    "--- {kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 4, pods: 9}}}\n"
    "--- {kind: Node, metadata: {name: b}, status: {allocatable: {cpu: 4, pods: 9}}}\n"
    "--- {kind: Node, metadata: {name: c}, status: {allocatable: {cpu: 4, pods: 9}}}\n"
    "--- {kind: Pod, metadata: {name: p0}, spec: {nodeName: a, containers: [{}]}}\n"
    "--- {kind: Pod, metadata: {name: p1}, spec: {nodeName: a, containers: [{}]}}\n"
    "--- {kind: Pod, metadata: {name: p2}, spec: {nodeName: b, containers: [{}]}}\n";

static struct cluster *cluster_of(struct trace *trace, struct run *run)
{
    struct cluster *cluster = cluster_create(&trace->catalog, trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    EACH (step, trace->demand.steps)
        if (step->type == STEP_PUT)
            cluster_apply(cluster, &(struct change){ .type = CHANGE_PUT, .object = step->object });
    for (uint32_t id = 0; id < trace->demand.tasks.len; id++) {
        const struct task *task = &trace->demand.tasks.at[id];
        cluster_apply(
            cluster,
            &(struct change){ .type = CHANGE_POD_FOUND, .id = id, .node = task->node, .shape = task->shape });
        run_add_pod(run, 0, task->name, 0, 0);
    }
    return cluster;
}

/* A fuzzer would not guess a UID, so $0, $1 and $2 stand for those of the pods. */
static void expand_uids(const struct wire *wire, const char *bytes, size_t size, struct text *out)
{
    for (size_t i = 0; i < size; i++) {
        uint32_t pod = bytes[i] == '$' && i + 1 < size ? (uint32_t)(bytes[i + 1] - '0') : NONE;
        if (pod < wire->run->pods.len) {
            text_format(out, "%s", wire_uid(wire, pod).text);
            i++;
        } else {
            text_append(out, bytes + i, 1);
        }
    }
}

static void check_names_were_sent(json_t *by_node)
{
    for (void *entry = json_object_iter(by_node); entry; entry = json_object_iter_next(by_node, entry))
        assert(same(json_object_iter_key(entry), "a") || same(json_object_iter_key(entry), "b"));
}

static void check_victims(const struct cluster *cluster, json_t *by_node)
{
    for (void *entry = json_object_iter(by_node); entry; entry = json_object_iter_next(by_node, entry)) {
        uint32_t node = node_named(cluster, json_object_iter_key(entry));
        json_t *victims = json_object_get(json_object_iter_value(entry), "victims");
        assert(node != NONE && json_array_size(victims) <= cluster->pods_on_node[node].len);
        for (size_t i = 0; i < json_array_size(victims); i++)
            assert(index_vec_has(&cluster->pods_on_node[node],
                                 (uint32_t)json_integer_value(json_array_get(victims, i))));
    }
}

static json_t *answer_of(json_t *(*read)(struct extender_request *, struct value),
                         struct extender_request extender_request, struct value reply)
{
    json_t *answer = read(&extender_request, reply);
    assert((answer == NULL) == (*extender_request.problem.message != '\0'));
    return answer;
}

static void read_reply(const struct wire *wire, struct value reply, bool by_name)
{
    const uint32_t sent[] = { node_named(wire->cluster, "a"), node_named(wire->cluster, "b") };
    struct extender_request extender_request = {
        .wire = wire, .nodes = sent, .count = ARRAY_LEN(sent), .by_name = by_name
    };
    json_t *filtered = answer_of(filter_answer, extender_request, reply);
    json_t *scores = answer_of(prioritize_answer, extender_request, reply);
    json_t *victims = answer_of(preempt_answer, extender_request, reply);
    check_names_were_sent(json_object_get(filtered, "refused"));
    check_names_were_sent(json_object_get(filtered, "unresolvable"));
    check_names_were_sent(scores);
    check_victims(wire->cluster, victims);
    json_decref(filtered);
    json_decref(scores);
    json_decref(victims);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Reading a reply changes neither, so they are made once. */
    static struct run run;
    static struct wire wire;
    if (!wire.cluster) {
        struct error err;
        struct trace *trace = trace_load_text("cluster", manifests, &err);
        assert(trace);
        run.trace = trace;
        run.catalog = &trace->catalog;
        wire = (struct wire){ .cluster = cluster_of(trace, &run), .run = &run };
    }
    struct text text = { 0 };
    struct value reply;
    struct parser *parser = parser_create();
    expand_uids(&wire, (const char *)data, size, &text);
    if (!parser_parse(parser, text_string(&text), &reply)) {
        read_reply(&wire, reply, false);
        read_reply(&wire, reply, true);
    }
    parser_destroy(parser);
    text_release(&text);
    return 0;
}
