/* symbols.h - interned strings: equal texts share one small number
 *
 * Symbol 0 is the empty string.  Symbols are numbered in order of interning, which depends on the order of
 * the input.  No result may therefore depend on a symbol's value: compare symbols for equality, and sort by
 * their text. */
#ifndef BASE_SYMBOLS_H
#define BASE_SYMBOLS_H

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"

typedef uint32_t sym;

struct symbol_slot {
    uint32_t hash;
    sym symbol; /* 0 if the slot is empty */
};

/* A zeroed table is empty and ready. */
struct symbols {
    struct arena bytes;
    VEC(const char *) texts; /* the text of symbol N is at index N - 1 */
    /* A hash table that is at most half full.  A map's slots would be twice as large. */
    VEC(struct symbol_slot) slots;
};

sym symbols_intern(struct symbols *symbols, const char *text);
sym symbols_intern_bytes(struct symbols *symbols, const char *bytes, size_t size);
PRINTF_LIKE(2) sym symbols_format(struct symbols *symbols, const char *format, ...);

/* The symbol of `text`, or NONE if it was never interned. */
sym symbols_find(const struct symbols *symbols, const char *text);

/* The text is valid until the table is released. */
static inline const char *symbols_text(const struct symbols *symbols, sym symbol)
{
    return symbol ? symbols->texts.at[symbol - 1] : "";
}

/* A table that starts with the symbols of `base`, and shares their texts.  `base` must outlive it. */
struct symbols symbols_overlay(const struct symbols *base);

void symbols_release(struct symbols *symbols);

#endif
