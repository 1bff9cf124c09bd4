#include "decode/prices.h"

#include <strings.h>

#include "base/text.h"
#include "decode/selector_text.h"
#include "format/csv.h"

enum { COLUMN_LABEL = TRAITS, COLUMN_VALUE, COLUMN_PRICE };

/* clang-format off */
static const struct csv_column columns[] = {
    [TRAIT_NODE]     = { "node", "node_name hostname kubernetes.io/hostname", false },
    [TRAIT_POOL]     = { "pool", "node_pool node_group karpenter.sh/nodepool eks.amazonaws.com/nodegroup "
                                 "cloud.google.com/gke-nodepool kubernetes.azure.com/agentpool agentpool", false },
    [TRAIT_TYPE]     = { "instance_type", "type instance machine_type node_type vm_size sku " INSTANCE_TYPE_LABEL, false },
    [TRAIT_CAPACITY] = { "capacity_type", "capacity lifecycle karpenter.sh/capacity-type eks.amazonaws.com/capacityType", false },
    [TRAIT_ZONE]     = { "zone", "availability_zone " ZONE_LABEL, false },
    [TRAIT_REGION]   = { "region", "topology.kubernetes.io/region", false },
    [COLUMN_LABEL]   = { "label", "labels selector key", false },
    [COLUMN_VALUE]   = { "value", "label_value", false },
    [COLUMN_PRICE]   = { "price", PRICE_ALIASES, true },
    { 0 },
};

const struct field price_fields[] = {
    TEXT("node"), TEXT("pool"), TEXT("instanceType"), TEXT("capacityType"), TEXT("zone"), TEXT("region"),
    MAP("labels"), TEXT("perHour"), DROP(""),
};
/* clang-format on */

int read_capacity_type(struct catalog *catalog, const char *text, sym *out, struct error *err)
{
    bool spot = !strcasecmp(text, "spot") || !strcasecmp(text, "preemptible");
    if (*text && !spot && !strcasestr(text, "demand") && strcasecmp(text, "regular") != 0)
        return error_set(err, "the capacity type is \"%s\"; write spot or on-demand", text);
    *out = *text ? catalog_intern(catalog, spot ? "spot" : "on-demand") : 0;
    return 0;
}

struct price_reader {
    struct decoder decoder;
    VEC(struct price) prices;
};

static struct selector read_labels(struct decoder *decoder, const struct csv_row *row)
{
    const char *value = row->cells[COLUMN_VALUE];
    struct text text = { 0 };
    text_format(&text, "%s%s%s", row->cells[COLUMN_LABEL], *value ? "=" : "", value);
    struct selector selector = decode_selector_text(decoder, "the label", text_string(&text));
    text_release(&text);
    return selector;
}

static int read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct price_reader *price_reader = context;
    struct catalog *catalog = price_reader->decoder.catalog;
    struct price price = { .labels = read_labels(&price_reader->decoder, row) };
    bool names_nodes = row->present[COLUMN_LABEL];
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        price.traits[trait] = catalog_intern(catalog, row->cells[trait]);
        names_nodes |= row->present[trait];
    }
    if (!names_nodes)
        return error_set(
            err, "no column says which nodes a price is for; add a column named instance_type, pool, node, "
                 "capacity_type, zone, region or label");
    if (price_reader->decoder.failed || csv_number(row, COLUMN_PRICE, &price.per_hour, err) ||
        read_capacity_type(catalog, row->cells[TRAIT_CAPACITY], &price.traits[TRAIT_CAPACITY], err))
        return -1;
    if (price.per_hour < 0)
        return error_set(err, "the price is %s; write 0 or more", row->cells[COLUMN_PRICE]);
    vec_push(price_reader->prices, price);
    return 0;
}

int prices_read_file(struct catalog *catalog, const char *path, price_list *out, struct error *err)
{
    struct price_reader price_reader = { 0 };
    decoder_init(&price_reader.decoder, catalog, err);
    int status = csv_read_file(path, columns, read_row, &price_reader, err);
    decoder_release(&price_reader.decoder);
    arena_keep(&catalog->arena, *out, price_reader.prices);
    if (status == 0 && out->len == 0)
        return error_set(err, "%s: the file has no prices; add a row for each type of node", path);
    return status;
}

double decode_per_hour(struct decoder *decoder, struct value from)
{
    const char *text = text_at(from, "perHour");
    double price = 0;
    if (!parse_real(text, &price) || price < 0)
        decode_fail(decoder, *text ? text : "prices", "perHour is \"%s\"; write a price such as 0.096", text);
    return price;
}

struct price decode_price(struct decoder *decoder, struct value entry)
{
    struct price price = { .labels = decode_label_map(decoder, value_at(entry, "labels")),
                           .per_hour = decode_per_hour(decoder, entry) };
    struct error err;
    for (enum trait trait = 0; trait < TRAITS; trait++)
        price.traits[trait] = decode_symbol(decoder, entry, price_fields[trait].name);
    if (read_capacity_type(decoder->catalog, text_at(entry, "capacityType"), &price.traits[TRAIT_CAPACITY],
                           &err))
        decode_fail(decoder, text_at(entry, "capacityType"), "%s", err.message);
    return price;
}
