#include "tests/support/unit.h"

#include <string.h>

int run_table(const char *name, const void *rows, size_t count, size_t row_size, CMUnitTestFunction check)
{
    struct CMUnitTest *tests = NEW(struct CMUnitTest, count);
    for (size_t i = 0; i < count; i++) {
        const char *const *row = (const void *)((const char *)rows + i * row_size);
        tests[i] = (struct CMUnitTest){ .name = *row, .test_func = check, .initial_state = (void *)row };
    }
    int failures = _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    free(tests);
    return failures;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
