#include "format/columns.h"

#include <limits.h>
#include <stdio.h>
#include <zlib.h>

#include "base/parallel.h"
#include "base/text.h"

enum { CHUNK_BYTES = 256 * 1024 };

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
    case COLUMN_HASH:
        return (struct layout){ H5T_STD_U64LE, H5T_NATIVE_UINT64, 8 };
    default:
        return (struct layout){ H5T_STD_U32LE, H5T_NATIVE_UINT32, 4 };
    }
}

static uint64_t number_at(const void *field, size_t width)
{
    if (width == sizeof(uint8_t))
        return *(const uint8_t *)field;
    return width == sizeof(uint32_t) ? *(const uint32_t *)field : *(const uint64_t *)field;
}

/* The rows of one column that are stored together. */
struct chunk {
    const struct column *column;
    size_t first;
    unsigned char *packed;
    uLongf size;
};

/* HDF5 would shuffle and compress on one thread.  podsim does both in parallel, and gives HDF5 the finished
 * chunks. */
struct packing {
    const struct column_file *file;
    const char *rows;
    size_t row_size, count;
    size_t room; /* rows in a chunk; the last chunk is padded with zeros */
    VEC(struct chunk) chunks;
};

/* HDF5's shuffle filter stores the first byte of every value, then the second byte of every value, and so
 * on. */
static void pack_chunk(void *context, size_t index)
{
    const struct packing *packing = context;
    struct chunk *chunk = &packing->chunks.at[index];
    const struct column *column = chunk->column;
    size_t width = layout_of(column->type).width;
    size_t room = packing->room;
    size_t count = MIN(room, packing->count - chunk->first);
    unsigned char *shuffled = mem_alloc(room, width);
    for (size_t row = 0; row < count; row++) {
        uint64_t value =
            number_at(packing->rows + (chunk->first + row) * packing->row_size + column->offset, width);
        if (column->type == COLUMN_TEXT && value)
            value = packing->file->positions.at[value];
        for (size_t byte = 0; value; byte++, value >>= CHAR_BIT)
            shuffled[byte * room + row] = (unsigned char)value;
    }
    chunk->size = compressBound(room * width);
    chunk->packed = mem_resize(NULL, chunk->size, 1);
    if (compress2(chunk->packed, &chunk->size, shuffled, room * width,
                  column->type == COLUMN_HASH ? Z_NO_COMPRESSION : Z_BEST_SPEED) != Z_OK)
        mem_exhausted(); /* the output has room, so nothing else can fail */
    free(shuffled);
}

static bool keep_chunk(void *context, size_t index)
{
    struct chunk *chunk = &((struct packing *)context)->chunks.at[index];
    chunk->packed = mem_resize(chunk->packed, chunk->size, 1);
    return true;
}

static bool write_dataset(hid_t parent, const struct column *column, const struct packing *packing)
{
    hsize_t size = packing->count;
    hsize_t most = H5S_UNLIMITED;
    hsize_t room = packing->room;
    hid_t space = H5Screate_simple(1, &size, &most);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(properties, 1, &room);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, Z_BEST_SPEED); /* deflate includes a checksum */
    H5Pset_obj_track_times(properties, false);
    hid_t dataset = H5Dcreate2(parent, column->name, layout_of(column->type).stored, space, H5P_DEFAULT,
                               properties, H5P_DEFAULT);
    bool written = dataset >= 0;
    EACH (chunk, packing->chunks)
        if (written && chunk->column == column)
            written = H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &(hsize_t){ chunk->first }, chunk->size,
                                     chunk->packed) >= 0;
    written &= H5Dclose(dataset) >= 0;
    H5Pclose(properties);
    H5Sclose(space);
    return written;
}

static bool write_datasets(const struct column_file *file, hid_t parent, const struct column_table *table,
                           const void *rows, size_t count)
{
    const struct column *end = table->columns + table->column_count;
    size_t parts = 1 + count * MIN(table->row_size, sizeof(int64_t)) / CHUNK_BYTES;
    struct packing packing = {
        file, rows, table->row_size, count, MAX(1, (count + parts - 1) / parts), { 0 }
    };
    for (size_t first = 0; first < count; first += packing.room)
        for (const struct column *column = table->columns; column < end; column++)
            vec_push(packing.chunks, (struct chunk){ .column = column, .first = first });
    bool written =
        parallel_run(&(struct parallel_work){ packing.chunks.len, &packing, pack_chunk, keep_chunk },
                     parallel_processors());
    for (const struct column *column = table->columns; column < end; column++)
        written = written && write_dataset(parent, column, &packing);
    EACH (chunk, packing.chunks)
        free(chunk->packed);
    vec_release(packing.chunks);
    return written;
}

static void register_string(struct column_file *file, sym symbol)
{
    vec_extend(file->positions, (size_t)symbol + 1);
    if (symbol && !file->positions.at[symbol]) {
        vec_push(file->symbols, symbol);
        file->positions.at[symbol] = (uint32_t)file->symbols.len;
    }
}

bool columns_write(struct column_file *file, const struct column_table *table, const void *rows, size_t count)
{
    for (const char *row = rows; count && row < (const char *)rows + count * table->row_size;
         row += table->row_size)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].type == COLUMN_TEXT)
                register_string(file, (sym)number_at(row + table->columns[i].offset, sizeof(sym)));
    hid_t group = H5Gcreate2(file->file, table->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool written = group >= 0 && write_datasets(file, group, table, rows, count);
    return H5Gclose(group) >= 0 && written;
}

bool columns_write_strings(struct column_file *file, const struct symbols *symbols)
{
    static const struct column column = { "strings", COLUMN_U8, 0 };
    struct text bytes = { 0 };
    text_append(&bytes, "", 1);
    EACH (symbol, file->symbols)
        text_append(&bytes, symbols_text(symbols, *symbol), strlen(symbols_text(symbols, *symbol)) + 1);
    bool written =
        write_datasets(file, file->file, &(struct column_table){ "", 1, &column, 1 }, bytes.at, bytes.len);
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

/* Return the dataset's values, which the caller frees, or NULL on failure. */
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

static bool positions_to_symbols(const struct column_file *file, uint32_t *positions, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (positions[row] >= file->symbols.len)
            return false;
        positions[row] = file->symbols.at[positions[row]];
    }
    return true;
}

/* Each width has its own branch, so that the compiler turns each memcpy into one instruction. */
static void scatter(char *fields, size_t row_size, const char *values, size_t width, size_t count)
{
    for (size_t row = 0; row < count; row++, fields += row_size, values += width) {
        if (width == sizeof(uint64_t))
            memcpy(fields, values, sizeof(uint64_t));
        else if (width == sizeof(uint32_t))
            memcpy(fields, values, sizeof(uint32_t));
        else
            *fields = *values;
    }
}

bool columns_read(struct column_file *file, const struct column_table *table, void **rows, size_t *count)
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
        whole = values && length == *count &&
                (column->type != COLUMN_TEXT || positions_to_symbols(file, values, length));
        if (whole)
            scatter((char *)*rows + column->offset, table->row_size, values, layout_of(column->type).width,
                    length);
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
    vec_release(file->positions);
    return H5Fclose(file->file) >= 0;
}
