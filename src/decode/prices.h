/* prices.h - read the hourly prices of nodes from a CSV file or from a policy */
#ifndef DECODE_PRICES_H
#define DECODE_PRICES_H

#include "decode/decode.h"
#include "model/pools.h"

/* The list is allocated in the catalog's arena.  Return 0, or -1 with a message in err that names the file
 * and the line. */
int prices_read_file(struct catalog *catalog, const char *path, price_list *out, struct error *err);

/* Other names of the column `price`. */
#define PRICE_ALIASES                                                                                        \
    "price_per_hour cost_per_hour per_hour hourly hourly_price hourly_cost cost price_hour price_h "         \
    "usd_per_hour eur_per_hour price_usd price_eur price_usd_hour"

/* Turn any cloud's spelling, such as ON_DEMAND, into "on-demand" or "spot".  An empty text stays empty.
 * Return 0, or -1 with err set. */
int read_capacity_type(struct catalog *catalog, const char *text, sym *out, struct error *err);

extern const struct field price_fields[];

/* Decode one entry of a policy's price list.  The entry must have been checked against price_fields. */
struct price decode_price(struct decoder *decoder, struct value entry);

/* Decode the `perHour` field of an object. */
double decode_per_hour(struct decoder *decoder, struct value from);

#endif
