/* declaration.h - the settings, tables and metrics that a component of a policy declares
 *
 * Code that lists settings, tables or metrics finds those of components through component_declaration, so no
 * central list has to name them.  A component writes its tables through a `struct table_writer`, and never
 * uses SQLite directly. */
#ifndef RUN_DECLARATION_H
#define RUN_DECLARATION_H

#include "run/cell.h"

struct metric_set;
struct run;
struct setting_type;

struct table_writer {
    /* The texts are copied. */
    void (*add_row)(struct table_writer *writer, const struct cell *cells, size_t count);
};

/* Add a row, with a cell for each of the table's columns. */
#define table_add_row(writer, ...) (writer)->add_row(writer, CELLS(__VA_ARGS__))

/* A table in the results file.  The column run_id is added before `columns`.  Add new columns only at the
 * end. */
struct table_type {
    const char *name;
    const char *columns; /* as in "time_s REAL, node TEXT" */
    void (*write)(struct table_writer *writer, const struct run *run, const void *run_state);
};

/* Every member is optional. */
struct declaration {
    const struct setting_type *const *settings; /* ends with NULL */

    /* The size of the state that the component collects during a run: see run_state in run.h.  Its tables are
     * written, and its metrics are measured, only for runs in which it called run_state. */
    size_t run_state_size;
    void (*release_run_state)(void *run_state);

    const struct table_type *tables; /* ends with a zeroed entry */
    const struct metric_set *metrics;
};

/* The declaration of the component at `index`; NULL past the last.  policy/components.c defines this. */
const struct declaration *component_declaration(size_t index);

#endif
