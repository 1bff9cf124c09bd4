/* The names that components declare share one namespace with each other, and with the common names. */
#include "results/metrics/metric_info.h"
#include "run/declaration.h"
#include "run/settings.h"
#include "tests/support/unit.h"

static void setting_keys_are_unique(void **state)
{
    (void)state;
    struct settings settings = settings_default();
    assert_true(settings.count > COMMON_SETTINGS);
    for (size_t i = 0; i < settings.count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(settings.types[i]->key, settings.types[earlier]->key);
}

static void table_names_are_unique(void **state)
{
    (void)state;
    VEC(const char *) names = { 0 };
    for (size_t i = 0; component_declaration(i); i++)
        for (const struct table_type *table = component_declaration(i)->tables; table && table->name;
             table++) {
            EACH (name, names)
                assert_string_not_equal(*name, table->name);
            vec_push(names, table->name);
        }
    assert_true(names.len > 0);
    vec_release(names);
}

static void check_metrics_of(const struct metric_set *set)
{
    for (const struct metric_info *info = set ? set->infos : NULL; info && info->metric; info++)
        assert_ptr_equal(metric_info_find(info->metric), info);
}

static void metric_names_are_unique(void **state)
{
    (void)state;
#define METRICS(set)                                                                                         \
    extern const struct metric_set set;                                                                      \
    check_metrics_of(&(set));
#include "results/metrics/metric_sets.def"
    for (size_t i = 0; component_declaration(i); i++)
        check_metrics_of(component_declaration(i)->metrics);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(setting_keys_are_unique),
        cmocka_unit_test(table_names_are_unique),
        cmocka_unit_test(metric_names_are_unique),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
