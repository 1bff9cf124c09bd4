/* table.c - read instance types from a table with a row for each type, or for each offering */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "decode/prices.h"
#include "format/csv.h"
#include "input/instance_types/draft.h"

enum { TYPE, CPU, MEMORY, MEMORY_MIB, GPUS, PODS, STORAGE, ARCHITECTURE, CAPACITY_TYPE, ZONE, PRICE };

#define GIB ((double)(1 << 30))
#define MOST_UNITS 1e15

/* clang-format off */
static const struct csv_column columns[] = {
    [TYPE]          = { "instance_type", "type instance name api_name machine_type vm_size sku " INSTANCE_TYPE_LABEL, true },
    [CPU]           = { "cpu", "cpus vcpu vcpus cores cpu_cores", true },
    [MEMORY]        = { "memory", "memory_gib memory_gb mem ram ram_gb instance_memory", false },
    [MEMORY_MIB]    = { "memory_mib", "memory_mb", false },
    [GPUS]          = { "gpus", "gpu gpu_count nvidia.com/gpu", false },
    [PODS]          = { "pods", "max_pods", false },
    [STORAGE]       = { "ephemeral_storage", NULL, false },
    [ARCHITECTURE]  = { "arch", "architecture kubernetes.io/arch", false },
    [CAPACITY_TYPE] = { "capacity_type", "capacity lifecycle " CAPACITY_TYPE_LABEL, false },
    [ZONE]          = { "zone", "availability_zone " ZONE_LABEL, false },
    [PRICE]         = { "price", PRICE_ALIASES, false },
    { 0 },
};
/* clang-format on */

/* Read a number, in `unit` unless the cell names its own, as 16Gi or 512 MiB do.  An empty cell gives 0. */
static int read_amount(const struct csv_row *row, size_t column, double unit, int64_t *out, struct error *err)
{
    static const char prefixes[] = "KMGT";
    const char *cell = row->cells[column];
    size_t digits = strspn(cell, "0123456789.,-+ ");
    const char *prefix =
        unit > 1000 && cell[digits] ? strchr(prefixes, toupper((unsigned char)cell[digits])) : NULL;
    bool has_suffix = cell[digits] && (prefix || !strncasecmp(&cell[digits], "vcpu", 4));
    struct full_name number;
    struct csv_row bare = *row;
    double value = 0;
    snprintf(number.text, sizeof number.text, "%.*s", (int)MIN(digits, 100), cell);
    number.text[strcspn(number.text, " ")] = '\0';
    if (has_suffix)
        bare.cells[column] = number.text;
    if (*cell && csv_number(&bare, column, &value, err))
        return -1;
    /* Clouds write GB for what are GiB. */
    value *= prefix ? pow(1024, (double)(prefix - prefixes + 1)) : unit;
    if (value < 0 || value > MOST_UNITS)
        return error_set(err, "the %s is %s; write an amount that a machine can have", columns[column].name,
                         cell);
    *out = llround(value);
    return 0;
}

static int read_capacity(struct type_drafts *drafts, struct type_draft *draft, const struct csv_row *row,
                         struct error *err)
{
    static const struct {
        size_t column;
        const char *resource;
        double unit;
    } sizes[] = {
        { CPU, "cpu", 1000 },          { MEMORY, "memory", GIB }, { MEMORY_MIB, "memory", GIB / 1024 },
        { GPUS, "nvidia.com/gpu", 1 }, { PODS, "pods", 1 },       { STORAGE, "ephemeral-storage", GIB }
    };
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        int64_t value;
        if (read_amount(row, sizes[i].column, sizes[i].unit, &value, err))
            return -1;
        draft_set_capacity(drafts, draft, sizes[i].resource, value);
    }
    if (!draft_capacity(draft, RESOURCE_CPU) || !draft_capacity(draft, RESOURCE_MEMORY))
        return error_set(
            err, "the instance type %s lacks its cpu or its memory; give both, in columns of those names",
            row->cells[TYPE]);
    return 0;
}

static int read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct type_drafts *drafts = context;
    struct catalog *catalog = drafts->decoder.catalog;
    struct offering offering = { .zone = catalog_intern(catalog, row->cells[ZONE]), .per_hour = NAN };
    if (!*row->cells[TYPE])
        return error_set(err, "the row has no instance_type; name the type, or remove the row");
    struct type_draft *draft = draft_named(drafts, row->cells[TYPE]);
    if (read_capacity(drafts, draft, row, err) ||
        read_capacity_type(catalog, row->cells[CAPACITY_TYPE], &offering.capacity_type, err) ||
        (*row->cells[PRICE] && csv_number(row, PRICE, &offering.per_hour, err)))
        return -1;

    const char *architecture = row->cells[ARCHITECTURE];
    if (*architecture)
        draft_set_label(drafts, draft, ARCHITECTURE_LABEL,
                        strcasestr(architecture, "ar") ? "arm64" : "amd64");
    /* A row that has a price and no capacity type says nothing of spot. */
    if (!offering.capacity_type && *row->cells[PRICE])
        offering.capacity_type = catalog_intern(catalog, "on-demand");
    draft_add_offering(drafts, draft, offering);
    return drafts->decoder.failed ? -1 : 0;
}

int drafts_read_table(struct type_drafts *drafts, const char *path, const char *text, size_t size)
{
    return csv_read(path, text, size, columns, read_row, drafts, drafts->decoder.err);
}
