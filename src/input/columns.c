#include "input/columns.h"

#include <stdio.h>

#include "base/text.h"

enum { CHUNK_BYTES = 256 * 1024, DEFLATE_LEVEL = 3 };

struct layout {
    hid_t stored, native;
    size_t width;
};

static struct layout layout_of(enum column_type type)
{
    switch (type) {
    case COLUMN_U8:
        return (struct layout){ H5T_STD_U8LE, H5T_NATIVE_UINT8, 1 };
    case COLUMN_I32:
        return (struct layout){ H5T_STD_I32LE, H5T_NATIVE_INT32, 4 };
    case COLUMN_I64:
        return (struct layout){ H5T_STD_I64LE, H5T_NATIVE_INT64, 8 };
    case COLUMN_U64:
        return (struct layout){ H5T_STD_U64LE, H5T_NATIVE_UINT64, 8 };
    default:
        return (struct layout){ H5T_STD_U32LE, H5T_NATIVE_UINT32, 4 };
    }
}

static bool write_dataset(hid_t parent, const char *name, enum column_type type, const void *values,
                          size_t count)
{
    struct layout layout = layout_of(type);
    hsize_t size = count;
    hsize_t most = H5S_UNLIMITED;
    hsize_t chunk = MAX(1, MIN(count, CHUNK_BYTES / layout.width));
    hid_t space = H5Screate_simple(1, &size, &most);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, 1, &chunk);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, DEFLATE_LEVEL);
    H5Pset_fletcher32(properties);
    H5Pset_obj_track_times(properties, false);
    hid_t dataset = H5Dcreate2(parent, name, layout.stored, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool written =
        dataset >= 0 && H5Dwrite(dataset, layout.native, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    written &= H5Dclose(dataset) >= 0;
    H5Pclose(properties);
    H5Sclose(space);
    return written;
}

static uint32_t position_of(struct column_file *file, sym symbol)
{
    if (symbol && !map_get(&file->positions, symbol)) {
        vec_push(file->symbols, symbol);
        map_set(&file->positions, symbol, (int64_t)file->symbols.len);
    }
    return (uint32_t)map_get(&file->positions, symbol);
}

bool columns_write(struct column_file *file, const struct table *table, const void *rows, size_t count)
{
    hid_t group = H5Gcreate2(file->file, table->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    void *values = NEW(int64_t, count);
    bool written = group >= 0;
    for (const struct column *column = table->columns;
         written && column < table->columns + table->column_count; column++) {
        size_t width = layout_of(column->type).width;
        for (size_t row = 0; row < count; row++) {
            memcpy((char *)values + row * width, (const char *)rows + row * table->row_size + column->offset,
                   width);
            if (column->type == COLUMN_TEXT)
                ((uint32_t *)values)[row] = position_of(file, ((uint32_t *)values)[row]);
        }
        written = write_dataset(group, column->name, column->type, values, count);
    }
    free(values);
    return H5Gclose(group) >= 0 && written;
}

bool columns_write_strings(struct column_file *file, const struct symbols *symbols)
{
    struct text bytes = { 0 };
    text_append(&bytes, "", 1);
    EACH (symbol, file->symbols)
        text_append(&bytes, symbols_text(symbols, *symbol), strlen(symbols_text(symbols, *symbol)) + 1);
    bool written = write_dataset(file->file, "strings", COLUMN_U8, bytes.at, bytes.len);
    text_release(&bytes);
    return written;
}

bool columns_write_number(struct column_file *file, const char *name, int64_t number)
{
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(file->file, name, H5T_STD_I64LE, space, H5P_DEFAULT, H5P_DEFAULT);
    bool written = H5Awrite(attribute, H5T_NATIVE_INT64, &number) >= 0;
    H5Aclose(attribute);
    H5Sclose(space);
    return written;
}

/* The caller frees the values; NULL on failure. */
static void *read_dataset(hid_t file, const char *name, enum column_type type, size_t *count)
{
    enum { BEST_DEFLATE_RATIO = 1100 };
    struct layout layout = layout_of(type);
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    hssize_t size = H5Sget_simple_extent_npoints(space);
    void *values = NULL;
    if (size >= 0 && (hsize_t)size / BEST_DEFLATE_RATIO <= H5Dget_storage_size(dataset)) {
        *count = (size_t)size;
        values = mem_resize(NULL, *count, layout.width);
        if (H5Dread(dataset, layout.native, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
            free(values);
            values = NULL;
        }
    }
    H5Sclose(space);
    H5Dclose(dataset);
    return values;
}

bool columns_read_strings(struct column_file *file, struct symbols *symbols)
{
    size_t size = 0;
    char *bytes = read_dataset(file->file, "strings", COLUMN_U8, &size);
    bool whole = bytes && size && bytes[size - 1] == '\0';
    for (size_t offset = 0; whole && offset < size; offset += strlen(bytes + offset) + 1)
        vec_push(file->symbols, symbols_intern(symbols, bytes + offset));
    free(bytes);
    return whole;
}

static bool scatter(const struct column_file *file, const struct table *table, const struct column *column,
                    void *values, char *rows, size_t count)
{
    size_t width = layout_of(column->type).width;
    for (size_t row = 0; row < count; row++) {
        if (column->type == COLUMN_TEXT) {
            uint32_t *position = (uint32_t *)values + row;
            if (*position >= file->symbols.len)
                return false;
            *position = file->symbols.at[*position];
        }
        memcpy(rows + row * table->row_size + column->offset, (char *)values + row * width, width);
    }
    return true;
}

bool columns_read(struct column_file *file, const struct table *table, void **rows, size_t *count)
{
    bool whole = true;
    *rows = NULL;
    *count = 0;
    for (const struct column *column = table->columns; whole && column < table->columns + table->column_count;
         column++) {
        char path[128];
        size_t length = 0;
        snprintf(path, sizeof path, "%s/%s", table->name, column->name);
        void *values = read_dataset(file->file, path, column->type, &length);
        if (values && !*rows) {
            *rows = mem_alloc(length, table->row_size);
            *count = length;
        }
        whole = values && length == *count && scatter(file, table, column, values, *rows, length);
        free(values);
    }
    return whole;
}

bool columns_read_number(struct column_file *file, const char *name, int64_t *number)
{
    hid_t attribute = H5Aopen(file->file, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool read = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, H5T_NATIVE_INT64, number) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return read;
}

bool columns_close(struct column_file *file)
{
    vec_release(file->symbols);
    map_release(&file->positions);
    return H5Fclose(file->file) >= 0;
}
