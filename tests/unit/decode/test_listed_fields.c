/* Of every kind in kinds.def, only the listed fields reach a trace, a results file or a page.
 *
 * Each kind's object is built from its own table of fields, with a marker in every other place: at each
 * level, under the names that the table drops and under names that it does not know. */
#include <unistd.h>

#include "input/load.h"
#include "input/readers/trace_file.h"
#include "report/page/page.h"
#include "report/render/capture.h"
#include "results/store.h"
#include "tests/support/scenario.h"

#define SECRET "LEAKED"
#define LISTED "kept-by-design"
#define UNLISTED "token env args options data credentials"

/* clang-format off */
/* Valid values for the listed fields that must have one, as JSON.  The first row that matches applies. */
static const struct {
    const char *parents, *name, *value; /* NULL parents match any */
} required[] = {
    { "roles", "dependsOn", "[]" }, { "dependsOn", "name", "[]" }, { "budgets", "duration", "\"1h\"" },
    { "members", "type", "\"Node\"" },
    { "requests", "exactly", "null" }, /* it excludes firstAvailable, which has the same fields */
    { "tolerations", "operator", "\"Exists\"" }, { "matchFields", "key", "\"metadata.name\"" },
    { NULL, "operator", "\"In\"" }, { NULL, "key", "\"k\"" }, { NULL, "values", "[\"v\"]" },
    { NULL, "effect", "\"NoSchedule\"" }, { NULL, "topologyKey", "\"k\"" }, { NULL, "maxSkew", "1" },
    { NULL, "whenUnsatisfiable", "\"ScheduleAnyway\"" }, { NULL, "weight", "1" }, { NULL, "name", "\"n\"" },
    { NULL, "replicas", "1" }, { NULL, "schedule", "\"@daily\"" }, { NULL, "scopeName", "\"PriorityClass\"" },
    { NULL, "deviceClassName", "\"c\"" }, { NULL, "matchAttribute", "\"d/a\"" }, { "cel", "expression", "\"true\"" },
    { NULL, "driver", "\"d\"" }, { NULL, "allNodes", "true" }, { NULL, "minCount", "1" }, { "*", "value", "\"1\"" },
};
/* clang-format on */

static json_t *secrets(void)
{
    return json_pack("{sss[s{ss}]}", "text", SECRET, "list", SECRET, "deep", SECRET);
}

static void add_secrets(json_t *object, const char *names)
{
    char *copy = mem_string(names);
    for (char *rest = copy, *name; (name = strsep(&rest, " "));)
        if (*name && *name != '*' && !json_object_get(object, name) &&
            !is_one_of(name, "nodeName kind apiVersion"))
            json_object_set_new(object, name, strlen(name) % 2 ? json_string(SECRET) : secrets());
    free(copy);
}

static json_t *required_value(const char *parent, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(required); i++)
        if (same(required[i].name, name) && (!required[i].parents || is_one_of(parent, required[i].parents)))
            return json_loads(required[i].value, JSON_DECODE_ANY, NULL);
    return NULL;
}

static json_t *marked_object(const char *name, const struct field *fields)
{
    json_t *object = json_object();
    const struct field *field = fields;
    for (; field->type != FIELD_END; field++) {
        if (field->type == FIELD_ANY)
            fail_msg("the field %s keeps whatever is in it; list its fields", field->name);
        json_t *value = required_value(name, field->name);
        bool is_made = field->fields && !value;
        value = is_made ? marked_object(field->name, field->fields) : value;
        if (field->type == FIELD_LOOSE_TEXT)
            value = secrets();
        json_object_set_new(object, field->name,
                            is_made && field->type != FIELD_OBJECT && field->type != FIELD_TEXT_OR_OBJECT
                                ? json_pack("[o]", value)
                                : value);
    }
    if (fields->type == FIELD_OBJECT && same(fields->name, "*"))
        return object; /* an OBJECT_MAP lists every key */
    add_secrets(object, field->name);
    add_secrets(object, UNLISTED);
    return object;
}

static json_t *marked_metadata(void)
{
    json_t *metadata = json_pack("{sssss{ss}s{}}", "name", "marked", "namespace", "default", "labels",
                                 "label", LISTED, "annotations");
    add_secrets(metadata, "selfLink managedFields finalizers " UNLISTED);
    for (const char *const *key =
             (const char *const[]){ "kubectl.kubernetes.io/last-applied-configuration", "volcano.sh/token",
                                    "scheduling.example.com/token", NULL };
         *key; key++)
        json_object_set_new(json_object_get(metadata, "annotations"), *key, json_string(SECRET));
    return metadata;
}

static json_t *marked_kind(enum kind kind)
{
    const struct kind_type *type = kind_types[kind];
    json_t *object = marked_object("", type->fields);
    json_t *pod =
        json_pack("{soso}", "metadata", marked_metadata(), "spec", marked_object("spec", pod_spec_fields));
    if (kind == KIND_POD)
        json_object_update(object, pod);
    if (kind_is_workload(kind))
        json_object_set(json_object_get(object, "spec"), "template", pod);
    json_decref(pod);
    add_secrets(member_or_create(object, "spec", json_object), UNLISTED);
    add_secrets(member_or_create(object, "status", json_object), "message " UNLISTED);
    json_object_update_new(object, json_pack("{ssss+so}", "kind", type->name, "apiVersion", type->group,
                                             *type->group ? "/v1" : "v1", "metadata", marked_metadata()));
    return object;
}

/* A JSON Patch that adds each part of the tree, at every depth. */
static void add_operations(json_t *patch, json_t *tree, const char *path)
{
    json_t *members =
        json_is_array(tree) ? json_pack("{sO*}", "0", json_array_get(tree, 0)) : json_incref(tree);
    const char *key;
    json_t *member;
    json_object_foreach(members, key, member)
    {
        struct text below = { 0 };
        text_format(&below, "%s/%s", path, key);
        json_array_append_new(patch, json_pack("{sssssO}", "op", "add", "path", below.at, "value", member));
        add_operations(patch, member, below.at);
        text_release(&below);
    }
    json_decref(members);
}

static json_t *event_with(enum kind kind, const char *verb, json_t *body)
{
    return json_pack("{sssssss{ssssssss}s{si}so}", "auditID", verb, "verb", verb, "stageTimestamp",
                     "2026-01-01T00:00:00Z", "objectRef", "apiGroup", kind_types[kind]->group, "resource",
                     kind_types[kind]->resource, "namespace", "default", "name", "marked", "responseStatus",
                     "code", 200, "requestObject", body);
}

enum form { AS_MANIFEST, AS_SNAPSHOT, AS_CREATION, AS_MERGE_PATCH, AS_JSON_PATCH, FORMS };

static json_t *in_form(enum kind kind, enum form form)
{
    json_t *object = marked_kind(kind);
    if (form == AS_SNAPSHOT)
        json_object_set_new(json_object_get(object, "metadata"), "creationTimestamp",
                            json_string("2026-01-01T00:00:00Z"));
    if (form == AS_MANIFEST || form == AS_SNAPSHOT)
        return object;
    if (form != AS_JSON_PATCH)
        return event_with(kind, form == AS_CREATION ? "create" : "patch", object);
    json_t *patch = json_array();
    add_operations(patch, object, "");
    json_decref(object);
    return event_with(kind, "patch", patch);
}

/* Return whether the trace file has the marker that is in a listed field. */
static bool check_trace_file(struct trace *trace)
{
    char path[] = P_tmpdir "/podsim-test-XXXXXX";
    struct error err;
    close(mkstemp(path));
    assert_int_equal(trace_file_write(trace, TRACE_IMPORTED, path, &err), 0);
    struct trace *stored = trace_load((const char *[]){ path }, 1, &(struct progress){ 0 }, &err);
    unlink(path);
    assert_non_null(stored);
    bool has_listed = false;
    for (sym symbol = 0; symbol < stored->catalog.symbols.texts.len; symbol++) {
        const char *text = catalog_text(&stored->catalog, symbol);
        if (strstr(text, SECRET))
            fail_msg("the trace file has %s", text);
        has_listed |= strstr(text, LISTED) != NULL;
    }
    trace_destroy(stored);
    return has_listed;
}

static void check_results_and_page(struct trace *trace)
{
    struct error err;
    struct database database;
    struct policy *policy = policy_of(NULL, trace);
    struct run *run = policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = MINUTE }, &err);
    assert_non_null(run);
    struct metrics metrics = metrics_of(run);
    database_open(&database, NULL, ACCESS_WRITE, &err);
    results_store(&database, run, &metrics, &(struct run_heading){ LISTED, "", policy->resolved, "", NULL },
                  false, &(struct progress){ 0 });
    sqlite3_int64 size;
    unsigned char *file = sqlite3_serialize(database.handle, "main", &size, 0);
    assert_non_null(memmem(file, (size_t)size, LISTED, strlen(LISTED)));
    assert_null(memmem(file, (size_t)size, SECRET, strlen(SECRET)));
    sqlite3_free(file);

    struct subject subject = { 0 };
    struct capture capture;
    subject_complete(&subject, &database);
    write_page(capture_open(&capture), MARKUP_HTML, &database, &subject);
    char *page = capture_close(&capture);
    assert_contains(page, LISTED);
    assert_null(strstr(page, SECRET));
    free(page);
    subject_release(&subject);
    assert_int_equal(database_close(&database), 0);
    metrics_release(&metrics);
    run_destroy(run);
    policy_destroy(policy);
}

static const struct row {
    const char *name;
    enum kind kind;
} kinds[] = {
#define KIND(id, descriptor) { #id, id },
#include "model/kinds.def"
#undef KIND
};

static void check_kind(void **state)
{
    const struct row *row = *state;
    for (enum form form = 0; form < FORMS; form++) {
        char *object = canonical_json(in_form(row->kind, form));
        struct text input = { 0 };
        text_format(&input, "%s---\n %s\n", NODE("node", "4", "", "") POD("pod", "1", "", ""), object);
        struct trace *trace = trace_of(text_string(&input));
        assert_true(check_trace_file(trace));
        if (form == AS_MANIFEST)
            check_results_and_page(trace);
        trace_destroy(trace);
        text_release(&input);
        free(object);
    }
}

int main(void)
{
    return RUN_TABLE(kinds, check_kind) != 0;
}
