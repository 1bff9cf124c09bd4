/* unit.h - cmocka, and tables whose rows each pass or fail under their own name */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"

/* A row starts with its name, and reaches `check` as *state.  Return the number of failures, which
 * main must not return as it is: Automake takes 77 for a skip, and 256 wraps to a pass. */
#define RUN_TABLE(rows, check) run_table(#rows, rows, ARRAY_LEN(rows), sizeof((rows)[0]), check)
int run_table(const char *name, const void *rows, size_t count, size_t row_size, CMUnitTestFunction check);

void assert_contains(const char *text, const char *part);

#endif
