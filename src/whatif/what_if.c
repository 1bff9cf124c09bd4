#include "whatif/what_if.h"

#include "base/suggest.h"
#include "base/text.h"
#include "whatif/drain_requests.h"
#include "whatif/node_removals.h"
#include "whatif/request_edits.h"

enum { MOST_NODES = 100000, LARGEST_FACTOR = 1000 };

struct request {
    int64_t count; /* 0 if none is given */
    char *nodes;
    bool timed;
    usec time;
};

const char *what_if_name(enum what_if kind)
{
    static const char *const names[WHAT_IFS] = { "scale-load",   "requests",      "add-nodes",
                                                 "remove-nodes", "replace-nodes", "upgrade",
                                                 "drain",        "lose",          "inflate" };
    return names[kind];
}

/* Parse [COUNT:]NODES[@TIME], modifying `text`.  If only a count is given, request->nodes is NULL. */
static int parse_request(char *text, struct request *request, struct error *err)
{
    char *time = text;
    char *head = strsep(&time, "@");
    *request = (struct request){ .nodes = head, .timed = time };
    if (time && duration_parse(time, &request->time, err))
        return -1;

    int64_t lone_count;
    if (!strchr(head, ':') && !parse_integer(head, &lone_count))
        return 0;
    const char *count = strsep(&request->nodes, ":");
    if (!parse_integer(count, &request->count) || request->count < 1 || request->count > MOST_NODES)
        return error_set(err,
                         "\"%s\" is not a count from 1 to %d; write COUNT:NODES@TIME, as in 2:workers@10m",
                         count, MOST_NODES);
    return 0;
}

/* The offset, and the real time if the trace has real times. */
static struct full_name time_text(const struct trace *trace, usec time)
{
    struct full_name out;
    snprintf(out.text, sizeof out.text, "%s%s", duration_text(time).text,
             real_time_text(trace->origin, time).text);
    return out;
}

static void describe(struct trace *trace, size_t count, const char *what, const struct request *request)
{
    struct text text = { 0 };
    text_format(&text, "%zu node%s %s", count, count == 1 ? "" : "s", what);
    if (request->time > 0)
        text_format(&text, " at %s", time_text(trace, request->time).text);
    trace->demand.last_what_if = MAX(trace->demand.last_what_if, request->time);
    vec_push(trace->demand.what_ifs, catalog_intern(&trace->catalog, text_string(&text)));
    text_release(&text);
}

/* The new nodes copy the matching nodes in turn, so that they are spread over the same zones. */
static void add_nodes(struct trace *trace, struct decoder *decoder, const node_list *originals,
                      const struct request *request)
{
    struct catalog *catalog = &trace->catalog;
    size_t count = (size_t)MAX(request->count, 1);
    struct map taken = node_edits_names(trace);
    node_list turns = node_edits_across_zones(catalog, originals);
    task_list *daemons = NEW(task_list, turns.len);
    uint32_t serial = 0;
    for (size_t i = 0; i < count; i++) {
        const struct object *original = turns.at[i % turns.len];
        if (i < turns.len)
            daemons[i] = node_edits_daemons(trace, decoder, original);
        const struct object *node =
            node_edits_copy(decoder, original, node_edits_new_name(trace, &taken, "added", &serial));
        node_edits_add(trace, node, &daemons[i % turns.len], request->time);
        vec_push(trace->demand.added_nodes, node->id);
    }
    struct full_name what;
    snprintf(what.text, sizeof what.text, "added like %.250s%s", catalog_text(catalog, turns.at[0]->name),
             MIN(count, turns.len) > 1 ? " and others" : "");
    describe(trace, count, what.text, request);
    for (size_t i = 0; i < turns.len; i++)
        vec_release(daemons[i]);
    free(daemons);
    vec_release(turns);
    map_release(&taken);
}

/* With a count, only those nodes are lost, and not their zone or pool. */
static struct node_query lost_domain(struct decoder *decoder, const struct request *request)
{
    return request->count ? (struct node_query){ .labels.matches_nothing = true }
                          : node_edits_query(decoder, request->nodes);
}

static int take_nodes_away(struct trace *trace, struct decoder *decoder, const node_list *nodes,
                           enum what_if kind, const struct request *request)
{
    struct node_query domain = lost_domain(decoder, request);
    size_t count = request->count ? (size_t)request->count : nodes->len;
    struct map chosen = { 0 };
    if (count > nodes->len)
        return error_set(decoder->err,
                         "only %zu of the nodes that exist at that time match%s; give a smaller count",
                         nodes->len, nodes->len == 1 ? "es" : "");
    for (size_t i = 0; i < count; i++)
        map_set(&chosen, nodes->at[i]->id, 1);
    node_list first = { nodes->at, count, count };
    int status = 0;
    if (kind == WHAT_IF_LOSE)
        node_edits_lose(trace, &chosen, &domain, request->time);
    else if (kind == WHAT_IF_DRAIN)
        request_drain(trace, &first, request->time);
    else
        status = request_upgrade(trace, decoder, &first, request->time);
    struct full_name what;
    snprintf(what.text, sizeof what.text, "(%.250s%s) %s", catalog_text(&trace->catalog, nodes->at[0]->name),
             count > 1 ? " and others" : "",
             kind == WHAT_IF_LOSE    ? "lost"
             : kind == WHAT_IF_DRAIN ? "drained"
                                     : "upgraded");
    describe(trace, count, what.text, request);
    map_release(&chosen);
    return status;
}

/* Return the time by which all these nodes have joined.  In a log, nodes may join after its start. */
static usec last_to_join(const struct trace *trace, const node_list *nodes)
{
    struct map awaited = { 0 };
    usec time = 0;
    EACH (node, *nodes)
        map_set(&awaited, (*node)->id, 1);
    EACH (step, trace->demand.steps) {
        if (step->type == STEP_PUT && step->object->kind == KIND_NODE &&
            map_get(&awaited, step->object->id)) {
            map_set(&awaited, step->object->id, 0);
            time = MAX(time, step->time);
        }
    }
    map_release(&awaited);
    return time;
}

/* Nodes are added to take the pods of those that are drained.  They are kept only if nothing else matches, as
 * when the user names them. */
static void leave_out_added(const struct demand *demand, node_list *nodes)
{
    struct map added = { 0 };
    size_t kept = 0;
    EACH (node, demand->added_nodes)
        map_set(&added, *node, 1);
    EACH (node, *nodes)
        if (!map_get(&added, (*node)->id))
            nodes->at[kept++] = *node;
    nodes->len = kept ? kept : nodes->len;
    map_release(&added);
}

static int select_nodes(struct trace *trace, node_list *nodes, enum what_if kind,
                        const struct request *request, struct error *err)
{
    if (kind == WHAT_IF_ADD_NODES && !request->nodes)
        return node_edits_select_only_pool(&trace->catalog, nodes, err);
    if (node_edits_select(&trace->catalog, nodes, request->nodes ? request->nodes : WORKERS, err))
        return -1;
    if (kind == WHAT_IF_DRAIN || kind == WHAT_IF_UPGRADE)
        leave_out_added(&trace->demand, nodes);
    return 0;
}

static int change_nodes(struct trace *trace, struct decoder *decoder, enum what_if kind,
                        struct request *request)
{
    node_list nodes = node_edits_ever(trace);
    int status = select_nodes(trace, &nodes, kind, request, decoder->err);
    if (status == 0 && kind == WHAT_IF_ADD_NODES) {
        add_nodes(trace, decoder, &nodes, request);
    } else if (status == 0) {
        nodes.len = request->count ? MIN(nodes.len, (size_t)request->count) : nodes.len;
        request->time = request->timed ? request->time : last_to_join(trace, &nodes);
        vec_release(nodes);
        nodes = node_edits_at(trace, request->time);
        status = select_nodes(trace, &nodes, kind, request, decoder->err)
                     ? error_place(decoder->err, "at %s", time_text(trace, request->time).text)
                     : take_nodes_away(trace, decoder, &nodes, kind, request);
    }
    vec_release(nodes);
    return status;
}

static void describe_erased(struct trace *trace, const node_list *nodes, const char *fate)
{
    struct full_name what;
    snprintf(what.text, sizeof what.text, "(%.150s%s) %.150s",
             catalog_text(&trace->catalog, nodes->at[0]->name), nodes->len > 1 ? " and others" : "", fate);
    describe(trace, nodes->len, what.text, &(struct request){ 0 });
}

static int remove_nodes(struct trace *trace, const struct request *request, struct error *err)
{
    if (request->timed)
        return error_set(err,
                         "the nodes are removed from the whole trace, so leave out the time, or use --drain");
    node_list nodes = node_edits_ever(trace);
    int status = select_nodes(trace, &nodes, WHAT_IF_REMOVE_NODES, request, err);
    if (status == 0 && (size_t)request->count > nodes.len)
        status = error_set(err, "only %zu of the nodes match%s; give a smaller count", nodes.len,
                           nodes.len == 1 ? "es" : "");
    if (status == 0) {
        node_removals_sort(trace, &nodes);
        nodes.len = request->count ? (size_t)request->count : nodes.len;
        node_removals_erase(trace, &nodes);
        describe_erased(trace, &nodes, "removed");
    }
    vec_release(nodes);
    return status;
}

static const struct instance_type *type_named(const struct trace *trace, const char *name, struct error *err)
{
    struct suggestion nearest = { 0 };
    EACH (type, trace->instance_types) {
        if (same(catalog_text(&trace->catalog, type->name), name))
            return type;
        suggestion_consider(&nearest, name, catalog_text(&trace->catalog, type->name));
    }
    error_format(err, "there is no instance type \"%s\"; %slist it in --instance-types, and in any --prices",
                 name, suggestion_text(&nearest).text);
    return NULL;
}

/* `text` is NODES:COUNT:TYPE, and is modified. */
static int replace_nodes(struct trace *trace, struct decoder *decoder, char *text)
{
    const char *query = strsep(&text, ":");
    const char *number = strsep(&text, ":");
    int64_t count = 0;
    if (!text || !parse_integer(number, &count) || count < 1 || count > MOST_NODES)
        return error_set(decoder->err,
                         "write NODES:COUNT:TYPE with a count from 1 to %d, as in workers:6:m6i.4xlarge",
                         MOST_NODES);
    const struct instance_type *type = type_named(trace, text, decoder->err);
    node_list nodes = node_edits_ever(trace);
    int status = type ? node_edits_select(&trace->catalog, &nodes, query, decoder->err) : -1;
    if (status == 0) {
        struct full_name fate;
        node_removals_replace(trace, decoder, &nodes, (size_t)count, type);
        snprintf(fate.text, sizeof fate.text, "replaced by %d of type %.100s", (int)count, text);
        describe_erased(trace, &nodes, fate.text);
    }
    vec_release(nodes);
    return status;
}

/* `text` is a factor, written as in 1.5, 1.5x or 150%. */
static int change_load(struct trace *trace, struct decoder *decoder, enum what_if kind, const char *text)
{
    char *unit = NULL;
    double factor = strtod(text, &unit);
    factor /= same(unit, "%") ? 100 : 1;
    if (!(factor > 0 && factor <= LARGEST_FACTOR) || (*unit && !is_one_of(unit, "x %")) || *text == '+')
        return error_set(
            decoder->err,
            "the value is not a factor above 0 and up to %d; write a factor such as 1.5 or 150%%",
            LARGEST_FACTOR);
    if (kind == WHAT_IF_INFLATE)
        return inflate_demand(trace, factor, decoder->err);
    if ((double)trace->demand.tasks.len * factor > MOST_REPLICAS)
        return error_set(decoder->err, "this factor would create over %d pods; write a smaller factor",
                         MOST_REPLICAS);
    scale_load(trace, decoder, factor);
    vec_push(trace->demand.what_ifs, symbols_format(&trace->catalog.symbols, "%g times the load", factor));
    return 0;
}

int what_if_apply(struct trace *trace, enum what_if kind, const char *text, struct error *err)
{
    struct decoder decoder;
    struct request request;
    char *pieces = mem_string(text);
    int status = 0;
    decoder_init(&decoder, &trace->catalog, err);
    if (kind == WHAT_IF_SCALE_LOAD || kind == WHAT_IF_INFLATE)
        status = change_load(trace, &decoder, kind, text);
    else if (kind == WHAT_IF_REQUESTS)
        status = request_edits_apply(trace, &decoder, pieces);
    else if (kind == WHAT_IF_REPLACE_NODES)
        status = replace_nodes(trace, &decoder, pieces);
    else if (kind == WHAT_IF_REMOVE_NODES)
        status = parse_request(pieces, &request, err) ? -1 : remove_nodes(trace, &request, err);
    else
        status = parse_request(pieces, &request, err) ? -1 : change_nodes(trace, &decoder, kind, &request);
    demand_sort_steps(&trace->demand);
    decoder_release(&decoder);
    free(pieces);
    return status || decoder.failed ? error_place(err, "--%s %s", what_if_name(kind), text) : 0;
}
