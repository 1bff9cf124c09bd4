#include "policy/extender/replies.h"

#include <strings.h>

#include "base/text.h"

static bool has_failed(const struct inquiry *inquiry)
{
    return *inquiry->problem.message;
}

static struct value typed(struct inquiry *inquiry, struct value value, enum value_type type, const char *what)
{
    static const char *const names[] = { [VALUE_INTEGER] = "a whole number",
                                         [VALUE_TEXT] = "a string",
                                         [VALUE_LIST] = "a list",
                                         [VALUE_OBJECT] = "an object" };
    if (!value_exists(value) || value_type(value) == type)
        return value;
    if (!has_failed(inquiry))
        error_format(&inquiry->problem, "%s should be %s", what, names[type]);
    return (struct value){ 0 };
}

static struct value field(struct inquiry *inquiry, struct value object, const char *key, enum value_type type)
{
    struct value found = { 0 };
    EACH_CHILD (member, object)
        if (!strcasecmp(member.key, key) && value_exists(member.value))
            found = member.value;
    return typed(inquiry, found, type, key);
}

static json_t *answer_unless_failed(const struct inquiry *inquiry, json_t *answer)
{
    if (!has_failed(inquiry))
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
static json_t *names_sent(const struct inquiry *inquiry, json_t *value)
{
    json_t *names = json_object();
    for (size_t i = 0; i < inquiry->count; i++)
        json_object_set_nocheck(names, catalog_node_name(inquiry->wire->cluster->catalog, inquiry->nodes[i]),
                                value);
    json_decref(value);
    return names;
}

static void keep_node(struct inquiry *inquiry, json_t *kept, const char *name)
{
    if (json_object_get(kept, name))
        json_object_set_nocheck(kept, name, json_true());
    else if (!has_failed(inquiry))
        error_format(&inquiry->problem, "it kept the node \"%.200s\", which was not in the request", name);
}

static void add_refusal(struct inquiry *inquiry, json_t *answer, const char *name, struct value failed,
                        struct value unresolvable)
{
    struct value unresolvable_reason =
        typed(inquiry, value_get(unresolvable, name), VALUE_TEXT, "a node's reason");
    struct value failed_reason = typed(inquiry, value_get(failed, name), VALUE_TEXT, "a node's reason");
    bool resolvable = value_exists(failed_reason) && !value_exists(unresolvable_reason);
    json_object_set_new_nocheck(
        json_object_get(answer, resolvable ? "refused" : "unresolvable"), name,
        json_string_nocheck(value_text(resolvable ? failed_reason : unresolvable_reason)));
}

json_t *filter_answer(struct inquiry *inquiry, struct value reply)
{
    reply = typed(inquiry, reply, VALUE_OBJECT, "the reply");
    const char *reported_error = value_text(field(inquiry, reply, "Error", VALUE_TEXT));
    struct value names = field(inquiry, reply, "NodeNames", VALUE_LIST);
    struct value nodes = field(inquiry, reply, "Nodes", VALUE_OBJECT);
    struct value failed = field(inquiry, reply, "FailedNodes", VALUE_OBJECT);
    struct value unresolvable = field(inquiry, reply, "FailedAndUnresolvableNodes", VALUE_OBJECT);
    bool by_name = inquiry->by_name && value_exists(names);
    if (*reported_error)
        error_format(&inquiry->problem, "it reported the error \"%.400s\"", reported_error);
    json_t *kept = names_sent(inquiry, json_false());
    EACH_CHILD (item, by_name ? names : field(inquiry, nodes, "items", VALUE_LIST)) {
        struct value name = by_name ? typed(inquiry, item.value, VALUE_TEXT, "each of NodeNames")
                                    : field(inquiry, field(inquiry, item.value, "metadata", VALUE_OBJECT),
                                            "name", VALUE_TEXT);
        keep_node(inquiry, kept, value_text(name));
    }
    json_t *answer =
        json_pack("{s{}s{}sb}", "refused", "unresolvable", "returnedNodes", !by_name && value_exists(nodes));
    const char *name;
    json_t *is_kept;
    json_object_foreach(kept, name, is_kept)
    {
        if (json_is_false(is_kept))
            add_refusal(inquiry, answer, name, failed, unresolvable);
    }
    json_decref(kept);
    return answer_unless_failed(inquiry, answer);
}

/* The scores of a repeated host are added up, and unknown hosts are ignored. */
json_t *prioritize_answer(struct inquiry *inquiry, struct value reply)
{
    json_t *sent = names_sent(inquiry, json_true());
    json_t *answer = json_object();
    EACH_CHILD (item, typed(inquiry, reply, VALUE_LIST, "the reply")) {
        struct value entry = typed(inquiry, item.value, VALUE_OBJECT, "each entry");
        const char *host = value_text(field(inquiry, entry, "Host", VALUE_TEXT));
        int64_t score = value_integer(field(inquiry, entry, "Score", VALUE_INTEGER), 0);
        score = MAX(INT32_MIN, MIN(score, INT32_MAX));
        if (score && json_object_get(sent, host))
            json_object_set_new_nocheck(
                answer, host, json_integer(score + json_integer_value(json_object_get(answer, host))));
    }
    json_decref(sent);
    return answer_unless_failed(inquiry, answer);
}

static json_t *victims_on(struct inquiry *inquiry, uint32_t node, struct value pods)
{
    const struct cluster *cluster = inquiry->wire->cluster;
    json_t *victims = json_array();
    index_vec seen = { 0 };
    EACH_CHILD (pod, pods) {
        const char *uid = value_text(field(inquiry, pod.value, "UID", VALUE_TEXT));
        uint32_t victim = NONE;
        EACH (resident, cluster->residents[node])
            victim = same(wire_uid(inquiry->wire, *resident).text, uid) ? *resident : victim;
        if (victim == NONE && !has_failed(inquiry))
            error_format(&inquiry->problem, "it named the victim \"%.200s\", and %s has no pod with that UID",
                         uid, catalog_node_name(cluster->catalog, node));
        if (!index_vec_has(&seen, victim))
            json_array_append_new(victims, json_integer(victim));
        vec_push(seen, victim);
    }
    vec_release(seen);
    return victims;
}

json_t *preempt_answer(struct inquiry *inquiry, struct value reply)
{
    json_t *answer = json_object();
    reply = typed(inquiry, reply, VALUE_OBJECT, "the reply");
    EACH_CHILD (entry, field(inquiry, reply, "NodeNameToMetaVictims", VALUE_OBJECT)) {
        uint32_t node = node_named(inquiry->wire->cluster, entry.key);
        struct value victims = typed(inquiry, entry.value, VALUE_OBJECT, "a node's victims");
        if (node == NONE) {
            error_format(&inquiry->problem, "it named the node \"%.200s\", which does not exist", entry.key);
            break;
        }
        json_int_t violations = value_integer(field(inquiry, victims, "NumPDBViolations", VALUE_INTEGER), 0);
        json_object_set_new_nocheck(
            answer, entry.key,
            json_pack("{sosI}", "victims",
                      victims_on(inquiry, node, field(inquiry, victims, "Pods", VALUE_LIST)), "violations",
                      violations));
    }
    return answer_unless_failed(inquiry, answer);
}
