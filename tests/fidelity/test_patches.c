/* Patches that are logged alone must leave each Deployment as a real API server left it.
 *
 * The log has the successful writes to Deployments from the recorder's scenario `patches`, on v1.34.3.  The
 * test reads it twice: whole, and without the responses to patches.  PODSIM_PATCHES names another such log.
 */
#include <zlib.h>

#include "base/text.h"
#include "tests/support/scenario.h"

static struct trace *read_log(bool with_responses)
{
    struct text path = { 0 };
    struct text log = { 0 };
    char line[1 << 16];
    text_format(&path, "%.*s/../cases/logs/patches.log.gz", (int)(strrchr(__FILE__, '/') - __FILE__),
                __FILE__);
    const char *other = getenv("PODSIM_PATCHES");
    gzFile file = gzopen(other ? other : text_string(&path), "r");
    assert_non_null(file);
    while (gzgets(file, line, sizeof line)) {
        json_t *event = json_loads(line, 0, NULL);
        if (!with_responses &&
            json_integer_value(json_object_get(json_object_get(event, "responseStatus"), "code")) == 200)
            json_object_del(event, "responseObject");
        char *text = canonical_json(event);
        text_format(&log, "%s\n", text);
        free(text);
    }
    gzclose(file);
    struct trace *trace = trace_of(text_string(&log));
    text_release(&log);
    text_release(&path);
    return trace;
}

/* Remove the differences that mean nothing: a port's default protocol, empty values, and how a quantity is
 * spelled. */
static void normalise(json_t *tree)
{
    const char *key;
    json_t *value;
    void *next;
    for (size_t i = 0; i < json_array_size(tree); i++)
        normalise(json_array_get(tree, i));
    json_object_foreach_safe(tree, next, key, value)
    {
        struct error err;
        int64_t milli;
        normalise(value);
        bool is_empty = (json_is_object(value) || json_is_array(value)) &&
                        json_object_size(value) + json_array_size(value) == 0;
        if (same(key, "protocol") || (is_empty && !is_one_of(key, "emptyDir hostPath")))
            json_object_del(tree, key);
        else if (is_one_of(key, "cpu memory") && quantity_parse(json_string_value(value), &milli, &err) == 0)
            json_object_set_new(tree, key, json_integer(milli));
    }
}

/* The Deployment's replicas, how many distinct revisions it had before its present one, and its pod spec. */
static char *state_at(const struct trace *trace, const char *name, usec time)
{
    struct map numbers = { 0 };
    json_t *state = NULL;
    EACH (version, trace->history.versions) {
        if (version->time > time || !same(catalog_text(&trace->catalog, version->write->name), name))
            continue;
        if (map_index(&numbers, version->write->revision) == NONE)
            map_set_index(&numbers, version->write->revision, numbers.count);
        json_decref(state);
        state = json_pack("[iio]", version->replicas, (int)map_index(&numbers, version->write->revision),
                          json_loads(catalog_text(&trace->catalog, version->write->pod_spec), 0, NULL));
    }
    assert_non_null(state);
    map_release(&numbers);
    normalise(state);
    return canonical_json(state);
}

static void patches_give_the_servers_objects(void **unused)
{
    (void)unused;
    struct trace *whole = read_log(true);
    struct trace *patched = read_log(false);
    struct map differs = { 0 }; /* by Deployment, since one difference leads to more */
    assert_true(whole->writes.len > 300);
    EACH (write, whole->writes) {
        if (write->kind != KIND_DEPLOYMENT || map_get(&differs, write->name))
            continue;
        const char *name = catalog_text(&whole->catalog, write->name);
        char *expected = state_at(whole, name, write->time - whole->origin);
        char *actual = state_at(patched, name, write->time - whole->origin);
        if (!same(expected, actual))
            fprintf(stderr, "%s, write %td\n  server: %s\n  podsim: %s\n", name, write - whole->writes.at + 1,
                    expected, actual);
        map_set(&differs, write->name, !same(expected, actual));
        free(expected);
        free(actual);
    }
    assert_int_equal(differs.count, 0);
    map_release(&differs);
    trace_destroy(whole);
    trace_destroy(patched);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(patches_give_the_servers_objects) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
