/* columns.h - arrays of structs as groups of HDF5 datasets, one a field
 *
 * Every dataset has a fixed-width type, and is chunked, compressed and checksummed, so that damage is refused
 * and never read as data.  A text is stored as its position in the file's one list of strings. */
#ifndef FORMAT_COLUMNS_H
#define FORMAT_COLUMNS_H

#include <hdf5.h>

#include "base/symbols.h"

/* A hash is a U64 that no time is spent on compressing. */
enum column_type { COLUMN_U8, COLUMN_I32, COLUMN_I64, COLUMN_U64, COLUMN_HASH, COLUMN_TEXT };

struct column {
    const char *name;
    enum column_type type;
    size_t offset;
};

struct column_table {
    const char *name;
    size_t row_size;
    const struct column *columns;
    size_t column_count;
};

/* A file and its strings.  Zero it, then set `file`. */
struct column_file {
    hid_t file;
    index_vec symbols;   /* by position in the file */
    index_vec positions; /* by symbol, while writing */
};

/* Each returns false on failure. */

bool columns_write(struct column_file *file, const struct column_table *table, const void *rows,
                   size_t count);
bool columns_write_strings(struct column_file *file, const struct symbols *symbols); /* after every table */
bool columns_write_number(struct column_file *file, const char *name, int64_t number);

bool columns_read_strings(struct column_file *file, struct symbols *symbols); /* before any table */
bool columns_read(struct column_file *file, const struct column_table *table, void **rows,
                  size_t *count); /* caller frees */
bool columns_read_number(struct column_file *file, const char *name, int64_t *number);

/* Close the file; false if what was written did not reach it. */
bool columns_close(struct column_file *file);

#endif
