#include "whatif/request_edits.h"

#include "base/text.h"

struct edit {
    struct decoder *decoder;
    const char *container; /* or NULL for the pod's only one */
    const char *quantities[USAGE_RESOURCES];
    struct map edited; /* shapes, by the id of the original */
    bool has_container;
};

static json_t *container_in(const struct edit *edit, const json_t *spec)
{
    const json_t *containers = json_object_get(spec, "containers");
    for (size_t i = 0; edit->container && i < json_array_size(containers); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(containers, i), "name"));
        if (name && same(name, edit->container))
            return json_array_get(containers, i);
    }
    return !edit->container && json_array_size(containers) == 1 ? json_array_get(containers, 0) : NULL;
}

static sym edited_spec(struct edit *edit, sym text)
{
    struct catalog *catalog = edit->decoder->catalog;
    json_t *spec = json_loads(catalog_text(catalog, text), 0, NULL);
    json_t *container = container_in(edit, spec);
    if (!container) {
        json_decref(spec);
        return text;
    }
    edit->has_container = true;
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        if (!edit->quantities[resource])
            continue;
        json_t *change = json_pack("{s{s{ss}}}", "resources", "requests",
                                   catalog_resource_name(catalog, resource), edit->quantities[resource]);
        json_object_update_recursive(container, change);
        json_decref(change);
    }
    return decode_intern(edit->decoder, spec);
}

static const struct shape *edited_shape(struct edit *edit, const struct shape *shape)
{
    if (shape && !map_get(&edit->edited, shape->id)) {
        struct shape_parts parts = {
            shape->namespace,           shape->labels->text, edited_spec(edit, shape->spec->text),
            shape->owner_selector_text, shape->priority,     shape->never_preempts
        };
        map_set_pointer(&edit->edited, shape->id, decode_shape(edit->decoder, &parts));
    }
    return shape ? map_pointer(&edit->edited, shape->id) : NULL;
}

static void edit_revision(struct edit *edit, struct revision *revision)
{
    const struct shape **shapes =
        ARENA_NEW(&edit->decoder->catalog->arena, const struct shape *, revision->by_ordinal.len);
    revision->shape = edited_shape(edit, revision->shape);
    for (size_t ordinal = 0; ordinal < revision->by_ordinal.len; ordinal++)
        shapes[ordinal] = edited_shape(edit, revision->by_ordinal.at[ordinal]);
    revision->by_ordinal.at = shapes;
}

/* Return whether there is such a workload. */
static bool edit_workloads(struct edit *edit, struct demand *demand, sym namespace, sym name)
{
    struct map named = { 0 };
    EACH (workload, demand->workloads) {
        if (workload->namespace != namespace || workload->name != name)
            continue;
        map_set(&named, (uint64_t)(workload - demand->workloads.at), 1);
        EACH (revision, workload->revisions)
            edit_revision(edit, revision);
    }
    EACH (task, demand->tasks)
        if (map_get(&named, task->workload))
            task->shape = edited_shape(edit, task->shape);
    EACH (step, demand->steps)
        if (step->type == STEP_UPDATE && map_get(&named, demand->tasks.at[step->subject].workload))
            step->shape = edited_shape(edit, step->shape);
    bool exists = named.count;
    map_release(&named);
    return exists;
}

static int parse_quantities(struct edit *edit, char *list)
{
    while (list) {
        char *quantity = strsep(&list, ",");
        int resource = word_index("cpu memory", strsep(&quantity, "="));
        int64_t milli = 0;
        if (resource < 0 || !quantity)
            return error_set(edit->decoder->err, "write the requests as in cpu=250m,memory=1Gi");
        if (quantity_parse(quantity, &milli, edit->decoder->err))
            return -1;
        edit->quantities[resource] = quantity;
    }
    return 0;
}

int request_edits_apply(struct trace *trace, struct decoder *decoder, char *text)
{
    struct symbols *symbols = &trace->catalog.symbols;
    sym description = symbols_format(symbols, "the requests %s", text);
    char *container = strsep(&text, ":");
    const char *namespace = strsep(&container, "/");
    const char *name = strsep(&container, "/");
    struct edit edit = { .decoder = decoder, .container = container };
    if (!name || !text)
        return error_set(decoder->err,
                         "write NAMESPACE/NAME[/CONTAINER]:REQUESTS, as in shop/web:cpu=250m,memory=1Gi");
    if (parse_quantities(&edit, text))
        return -1;
    bool exists =
        edit_workloads(&edit, &trace->demand, symbols_find(symbols, namespace), symbols_find(symbols, name));
    map_release(&edit.edited);
    if (!exists)
        return error_set(decoder->err,
                         "the input has no workload %s/%s; name a Deployment or another owner of pods",
                         namespace, name);
    if (!edit.has_container)
        return error_set(decoder->err, "name one of the pods' containers, as in %s/%s/CONTAINER:cpu=250m",
                         namespace, name);
    vec_push(trace->demand.what_ifs, description);
    return 0;
}
