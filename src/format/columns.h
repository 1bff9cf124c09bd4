/* columns.h - store an array of structs as an HDF5 group, with one dataset for each field
 *
 * Every dataset has a fixed-width type, and is chunked, compressed and checksummed.  A damaged file is
 * therefore refused, never misread.  A text is stored as its position in the file's single list of
 * strings. */
#ifndef FORMAT_COLUMNS_H
#define FORMAT_COLUMNS_H

#include <hdf5.h>

#include "base/symbols.h"

/* COLUMN_HASH is like COLUMN_U64, but is not compressed, because hashes do not compress. */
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

/* An open file and its list of strings.  Zero the struct, then set `file`. */
struct column_file {
    hid_t file;
    index_vec symbols;   /* the symbol at each position in the list of strings */
    index_vec positions; /* the position of each symbol; used only while writing */
};

/* These functions return false on failure. */

bool columns_write(struct column_file *file, const struct column_table *table, const void *rows,
                   size_t count);
/* Call this after writing the last table. */
bool columns_write_strings(struct column_file *file, const struct symbols *symbols);
bool columns_write_number(struct column_file *file, const char *name, int64_t number);

/* Call this before reading the first table. */
bool columns_read_strings(struct column_file *file, struct symbols *symbols);
/* The caller frees *rows. */
bool columns_read(struct column_file *file, const struct column_table *table, void **rows, size_t *count);
bool columns_read_number(struct column_file *file, const char *name, int64_t *number);

/* Close the file.  Return false if the data could not be written out. */
bool columns_close(struct column_file *file);

#endif
