#include "input/readers/usage_table.h"

#include <ctype.h>
#include <math.h>

#include "format/csv.h"

enum { TIME, NAMESPACE, WORKLOAD, CORES, MILLICORES, BYTES, MEBIBYTES, GIBIBYTES, COLUMNS };

static const struct csv_column columns[] = {
    [TIME] = { "time", "timestamp time_s", true },
    [NAMESPACE] = { "namespace", NULL, true },
    [WORKLOAD] = { "workload", "deployment statefulset", true },
    [CORES] = { "cpu_cores", "cpu cores", false },
    [MILLICORES] = { "cpu_millicores", "cpu_milli millicores", false },
    [BYTES] = { "memory_bytes", "memory", false },
    [MEBIBYTES] = { "memory_mib", NULL, false },
    [GIBIBYTES] = { "memory_gib", NULL, false },
    { 0 },
};

static const struct {
    uint32_t resource;
    double unit; /* in millicores or bytes */
} amount_columns[COLUMNS] = {
    [CORES] = { RESOURCE_CPU, 1000 },           [MILLICORES] = { RESOURCE_CPU, 1 },
    [BYTES] = { RESOURCE_MEMORY, 1 },           [MEBIBYTES] = { RESOURCE_MEMORY, 1 << 20 },
    [GIBIBYTES] = { RESOURCE_MEMORY, 1 << 30 },
};

/* A number of seconds from here on is a Unix time, as Prometheus writes it: no trace lasts for 31 years. */
#define FIRST_UNIX_TIME 1e9

bool starts_usage_table(const char *text, size_t size)
{
    const struct csv_column keys[] = { columns[TIME], columns[NAMESPACE], columns[WORKLOAD], { 0 } };
    return csv_columns_named(text, size, keys) >= 2 && csv_columns_named(text, size, columns) >= 3;
}

/* A spreadsheet puts a space in place of the T, and leaves out the time zone. */
static bool parse_date(struct reader *reader, const char *cell, usec *time)
{
    enum { DATE = 10, WITH_MINUTES = 16 };
    char text[64];
    size_t size = strlen(cell);
    if (size < WITH_MINUTES || size > sizeof text - sizeof ":00Z")
        return false;
    memcpy(text, cell, size + 1);
    if (text[DATE] == ' ')
        text[DATE] = 'T';
    if (timestamp_parse(text, time))
        return true;
    snprintf(text + size, sizeof text - size, "%sZ", size == WITH_MINUTES ? ":00" : "");
    if (!timestamp_parse(text, time))
        return false;
    reader_note(reader, NOTE_GUESS, "",
                "rows of usage have a time without a zone, which podsim takes for UTC");
    return true;
}

static int read_time(struct reader *reader, const struct csv_row *row, struct usage_row *usage,
                     struct error *err)
{
    const char *cell = row->cells[TIME];
    double number;
    usage->dated = parse_date(reader, cell, &usage->time);
    if (usage->dated || duration_parse(cell, &usage->time, err) == 0)
        return 0;
    bool is_number = *cell && !strpbrk(cell, ":/");
    if (is_number && csv_number(row, TIME, &number, err))
        return -1;
    if (is_number && number >= 1000 * FIRST_UNIX_TIME) /* in milliseconds */
        number /= 1000;
    if (!is_number || !(number >= 0 && number < 10 * FIRST_UNIX_TIME))
        return error_set(err,
                         "the time is \"%s\"; write it as 2026-01-31T12:00:00Z, or as seconds from the "
                         "trace's start",
                         cell);
    usage->dated = number >= FIRST_UNIX_TIME;
    usage->time = llround(number * (double)SECOND);
    return 0;
}

static int read_amount(const struct csv_row *row, size_t column, int64_t *amount, struct error *err)
{
    const char *cell = row->cells[column];
    double number;
    int64_t milli;
    bool has_suffix = (column == CORES || column == BYTES) && isalpha((unsigned char)cell[strlen(cell) - 1]);
    if (has_suffix && quantity_parse(cell, &milli, err))
        return error_place(err, "%s", columns[column].name);
    if (!has_suffix && csv_number(row, column, &number, err))
        return -1;
    number = (has_suffix ? (double)milli / 1000 : number) * amount_columns[column].unit;
    if (!(number >= 0 && number <= LARGEST_QUANTITY / 1e3))
        return error_set(err, "%s is %s, which is %s; write what all of the workload's pods use together",
                         columns[column].name, cell, number < 0 ? "negative" : "too large");
    *amount = llround(number);
    return 0;
}

/* Kubernetes' names are in lower case, but a spreadsheet may capitalise them. */
static sym intern_name(struct catalog *catalog, const char *cell)
{
    struct full_name name;
    size_t size = 0;
    for (; cell[size] && size + 1 < sizeof name.text; size++)
        name.text[size] = (char)tolower((unsigned char)cell[size]);
    return symbols_intern_bytes(&catalog->symbols, name.text, size);
}

static int read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;
    struct catalog *catalog = &reader->trace->catalog;
    const char *slash = strrchr(row->cells[WORKLOAD], '/'); /* as in kubectl's deployment.apps/web */
    struct usage_row usage = {
        .amounts = { USAGE_UNKNOWN, USAGE_UNKNOWN },
        .namespace = intern_name(catalog, *row->cells[NAMESPACE] ? row->cells[NAMESPACE] : "default"),
        .workload = intern_name(catalog, slash ? slash + 1 : row->cells[WORKLOAD]),
    };
    bool has_amounts = false;
    if (!usage.workload)
        return error_set(err, "the row names no workload; write the name of a Deployment or a StatefulSet");
    if (read_time(reader, row, &usage, err))
        return -1;
    for (size_t column = CORES; column < COLUMNS; column++) {
        has_amounts |= row->present[column];
        if (*row->cells[column] &&
            read_amount(row, column, &usage.amounts[amount_columns[column].resource], err))
            return -1;
    }
    if (!has_amounts)
        return error_set(err,
                         "the table of usage has no column of amounts; name one cpu_cores or memory_bytes");
    vec_push(reader->trace->usage.rows, usage);
    reader->recognised++;
    return 0;
}

int read_usage_table(struct reader *reader, const char *name, const char *text, size_t size)
{
    return csv_read(name, text, size, columns, read_row, reader, reader->decoder.err);
}
