#include "base/symbols.h"

#include "base/hash.h"
#include "base/text.h"

static uint32_t short_hash(const char *bytes, size_t size)
{
    return (uint32_t)(hash_bytes(bytes, size) >> 32);
}

/* The slot of the bytes' symbol, or else the empty slot to store it in.  The table must have slots. */
static struct symbol_slot *probe(const struct symbols *symbols, const char *bytes, size_t size, uint32_t hash)
{
    for (size_t place = hash;; place++) {
        struct symbol_slot *slot = vec_address(symbols->slots, place & (symbols->slots.len - 1));
        if (!slot->symbol)
            return slot;
        const char *text = slot->hash == hash ? symbols_text(symbols, slot->symbol) : NULL;
        if (text && strncmp(text, bytes, size) == 0 && text[size] == '\0')
            return slot;
    }
}

static void grow(struct symbols *symbols)
{
    size_t count = MAX(8, 2 * symbols->slots.len);
    struct symbol_slot *slots = NEW(struct symbol_slot, count);
    EACH (old, symbols->slots) {
        if (!old->symbol)
            continue;
        size_t place = old->hash & (count - 1);
        while (slots[place].symbol)
            place = (place + 1) & (count - 1);
        slots[place] = *old;
    }
    free(symbols->slots.at);
    symbols->slots.at = slots;
    symbols->slots.len = symbols->slots.cap = count;
}

sym symbols_intern_bytes(struct symbols *symbols, const char *bytes, size_t size)
{
    if (size == 0)
        return 0;
    if (2 * symbols->texts.len >= symbols->slots.len)
        grow(symbols);
    uint32_t hash = short_hash(bytes, size);
    struct symbol_slot *slot = probe(symbols, bytes, size, hash);
    if (!slot->symbol) {
        vec_push(symbols->texts, arena_copy(&symbols->bytes, bytes, size));
        *slot = (struct symbol_slot){ hash, (sym)symbols->texts.len };
    }
    return slot->symbol;
}

sym symbols_intern(struct symbols *symbols, const char *text)
{
    return symbols_intern_bytes(symbols, text, strlen(text));
}

sym symbols_format(struct symbols *symbols, const char *format, ...)
{
    struct text text = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    sym symbol = symbols_intern_bytes(symbols, text.at, text.len);
    text_release(&text);
    return symbol;
}

sym symbols_find(const struct symbols *symbols, const char *text)
{
    size_t size = strlen(text);
    sym symbol = symbols->slots.len ? probe(symbols, text, size, short_hash(text, size))->symbol : 0;
    return symbol || !*text ? symbol : NONE;
}

struct symbols symbols_overlay(const struct symbols *base)
{
    struct symbols overlay = { .texts = base->texts, .slots = base->slots };
    vec_unshare(overlay.texts);
    vec_unshare(overlay.slots);
    return overlay;
}

void symbols_release(struct symbols *symbols)
{
    arena_release(&symbols->bytes);
    vec_release(symbols->texts);
    vec_release(symbols->slots);
}
