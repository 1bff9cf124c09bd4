/* cell.h - one value in a row of a results table */
#ifndef RUN_CELL_H
#define RUN_CELL_H

#include "base/duration.h"
#include "model/catalog.h"

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

static inline struct cell integer_cell(int64_t integer)
{
    return (struct cell){ .type = CELL_INTEGER, .integer = integer };
}

static inline struct cell real_cell(double real)
{
    return (struct cell){ .type = CELL_REAL, .real = real };
}

/* NULL, NEVER and NONE each give SQL's NULL. */
static inline struct cell text_cell(const char *text)
{
    return (struct cell){ .type = text ? CELL_TEXT : CELL_NULL, .text = text };
}

static inline struct cell time_cell(usec time)
{
    return time == NEVER ? text_cell(NULL) : real_cell(seconds(time));
}

static inline struct cell index_cell(uint32_t index)
{
    return index == NONE ? text_cell(NULL) : integer_cell(index);
}

static inline struct cell node_cell(const struct catalog *catalog, uint32_t node)
{
    return text_cell(node == NONE ? NULL : catalog_node_name(catalog, node));
}

/* Expands to two arguments: an array of the cells, and their number. */
#define CELLS(...) (struct cell[]){ __VA_ARGS__ }, ARRAY_LEN(((struct cell[]){ __VA_ARGS__ }))

#endif
