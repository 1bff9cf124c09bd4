#include "policy/extender/replies.h"

#include <strings.h>

#include "base/text.h"

static bool has_failed(const struct extender_request *extender_request)
{
    return *extender_request->problem.message;
}

static struct value typed(struct extender_request *extender_request, struct value value, enum value_type type,
                          const char *what)
{
    static const char *const names[] = { [VALUE_INTEGER] = "a whole number",
                                         [VALUE_TEXT] = "a string",
                                         [VALUE_LIST] = "a list",
                                         [VALUE_OBJECT] = "an object" };
    if (!value_exists(value) || value_type(value) == type)
        return value;
    if (!has_failed(extender_request))
        error_format(&extender_request->problem, "%s should be %s", what, names[type]);
    return (struct value){ 0 };
}

static struct value field(struct extender_request *extender_request, struct value object, const char *key,
                          enum value_type type)
{
    struct value found = { 0 };
    EACH_CHILD (member, object)
        if (!strcasecmp(member.key, key) && value_exists(member.value))
            found = member.value;
    return typed(extender_request, found, type, key);
}

static json_t *answer_unless_failed(const struct extender_request *extender_request, json_t *answer)
{
    if (!has_failed(extender_request))
        return answer;
    json_decref(answer);
    return NULL;
}

uint32_t node_named(const struct cluster *cluster, const char *name)
{
    sym symbol = symbols_find(&cluster->catalog->symbols, name);
    uint32_t node = symbol == NONE ? NONE : catalog_find(cluster->catalog, KIND_NODE, 0, symbol);
    return node != NONE && cluster->nodes[node] ? node : NONE;
}

/* An object that maps the name of each node that was sent to `value`.  Takes the reference to `value`. */
static json_t *names_sent(const struct extender_request *extender_request, json_t *value)
{
    json_t *names = json_object();
    for (size_t i = 0; i < extender_request->count; i++)
        json_object_set_nocheck(
            names, catalog_node_name(extender_request->wire->cluster->catalog, extender_request->nodes[i]),
            value);
    json_decref(value);
    return names;
}

static void keep_node(struct extender_request *extender_request, json_t *kept, const char *name)
{
    if (json_object_get(kept, name))
        json_object_set_nocheck(kept, name, json_true());
    else if (!has_failed(extender_request))
        error_format(&extender_request->problem, "it kept the node \"%.200s\", which was not in the request",
                     name);
}

static void add_refusal(struct extender_request *extender_request, json_t *answer, const char *name,
                        struct value failed, struct value unresolvable)
{
    struct value unresolvable_reason =
        typed(extender_request, value_get(unresolvable, name), VALUE_TEXT, "a node's reason");
    struct value failed_reason =
        typed(extender_request, value_get(failed, name), VALUE_TEXT, "a node's reason");
    bool resolvable = value_exists(failed_reason) && !value_exists(unresolvable_reason);
    json_object_set_new_nocheck(
        json_object_get(answer, resolvable ? "refused" : "unresolvable"), name,
        json_string_nocheck(value_text(resolvable ? failed_reason : unresolvable_reason)));
}

json_t *filter_answer(struct extender_request *extender_request, struct value reply)
{
    reply = typed(extender_request, reply, VALUE_OBJECT, "the reply");
    const char *reported_error = value_text(field(extender_request, reply, "Error", VALUE_TEXT));
    struct value names = field(extender_request, reply, "NodeNames", VALUE_LIST);
    struct value nodes = field(extender_request, reply, "Nodes", VALUE_OBJECT);
    struct value failed = field(extender_request, reply, "FailedNodes", VALUE_OBJECT);
    struct value unresolvable = field(extender_request, reply, "FailedAndUnresolvableNodes", VALUE_OBJECT);
    bool by_name = extender_request->by_name && value_exists(names);
    if (*reported_error)
        error_format(&extender_request->problem, "it reported the error \"%.400s\"", reported_error);
    json_t *kept = names_sent(extender_request, json_false());
    EACH_CHILD (item, by_name ? names : field(extender_request, nodes, "items", VALUE_LIST)) {
        struct value name =
            by_name ? typed(extender_request, item.value, VALUE_TEXT, "each of NodeNames")
                    : field(extender_request, field(extender_request, item.value, "metadata", VALUE_OBJECT),
                            "name", VALUE_TEXT);
        keep_node(extender_request, kept, value_text(name));
    }
    json_t *answer =
        json_pack("{s{}s{}sb}", "refused", "unresolvable", "returnedNodes", !by_name && value_exists(nodes));
    const char *name;
    json_t *is_kept;
    json_object_foreach(kept, name, is_kept)
    {
        if (json_is_false(is_kept))
            add_refusal(extender_request, answer, name, failed, unresolvable);
    }
    json_decref(kept);
    return answer_unless_failed(extender_request, answer);
}

/* The scores of a repeated host are added up, and unknown hosts are ignored. */
json_t *prioritize_answer(struct extender_request *extender_request, struct value reply)
{
    json_t *sent = names_sent(extender_request, json_true());
    json_t *answer = json_object();
    EACH_CHILD (item, typed(extender_request, reply, VALUE_LIST, "the reply")) {
        struct value entry = typed(extender_request, item.value, VALUE_OBJECT, "each entry");
        const char *host = value_text(field(extender_request, entry, "Host", VALUE_TEXT));
        int64_t score = value_integer(field(extender_request, entry, "Score", VALUE_INTEGER), 0);
        score = MAX(INT32_MIN, MIN(score, INT32_MAX));
        if (score && json_object_get(sent, host))
            json_object_set_new_nocheck(
                answer, host, json_integer(score + json_integer_value(json_object_get(answer, host))));
    }
    json_decref(sent);
    return answer_unless_failed(extender_request, answer);
}

static json_t *victims_on(struct extender_request *extender_request, uint32_t node, struct value pods)
{
    const struct cluster *cluster = extender_request->wire->cluster;
    json_t *victims = json_array();
    index_vec seen = { 0 };
    EACH_CHILD (pod, pods) {
        const char *uid = value_text(field(extender_request, pod.value, "UID", VALUE_TEXT));
        uint32_t victim = NONE;
        EACH (resident, cluster->pods_on_node[node])
            victim = same(wire_uid(extender_request->wire, *resident).text, uid) ? *resident : victim;
        if (victim == NONE && !has_failed(extender_request))
            error_format(&extender_request->problem,
                         "it named the victim \"%.200s\", and %s has no pod with that UID", uid,
                         catalog_node_name(cluster->catalog, node));
        if (!index_vec_has(&seen, victim))
            json_array_append_new(victims, json_integer(victim));
        vec_push(seen, victim);
    }
    vec_release(seen);
    return victims;
}

json_t *preempt_answer(struct extender_request *extender_request, struct value reply)
{
    json_t *answer = json_object();
    reply = typed(extender_request, reply, VALUE_OBJECT, "the reply");
    EACH_CHILD (entry, field(extender_request, reply, "NodeNameToMetaVictims", VALUE_OBJECT)) {
        uint32_t node = node_named(extender_request->wire->cluster, entry.key);
        struct value victims = typed(extender_request, entry.value, VALUE_OBJECT, "a node's victims");
        if (node == NONE) {
            error_format(&extender_request->problem, "it named the node \"%.200s\", which does not exist",
                         entry.key);
            break;
        }
        json_int_t violations =
            value_integer(field(extender_request, victims, "NumPDBViolations", VALUE_INTEGER), 0);
        json_object_set_new_nocheck(
            answer, entry.key,
            json_pack(
                "{sosI}", "victims",
                victims_on(extender_request, node, field(extender_request, victims, "Pods", VALUE_LIST)),
                "violations", violations));
    }
    return answer_unless_failed(extender_request, answer);
}
