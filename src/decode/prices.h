/* prices.h - what nodes cost an hour, from a table or from a policy */
#ifndef DECODE_PRICES_H
#define DECODE_PRICES_H

#include "decode/decode.h"
#include "model/pools.h"

/* The list lives in the catalog's arena.  Return 0, or -1 with err set and naming the file and the line. */
int prices_read_file(struct catalog *catalog, const char *path, price_list *out, struct error *err);

extern const struct field price_fields[];

/* One entry of a policy's list, which has been through that schema. */
struct price decode_price(struct decoder *decoder, struct value entry);

/* The `perHour` of an object. */
double decode_per_hour(struct decoder *decoder, struct value from);

#endif
