#include "base/symbols.h"

#include "base/hash.h"
#include "base/text.h"

/* Return the symbol of the bytes.  If they are not interned, return 0 and leave *key at the key to store them
 * under.  Texts whose hashes collide take successive keys. */
static sym probe(const struct symbols *symbols, const char *bytes, size_t size, uint64_t *key)
{
    for (*key = hash_bytes(bytes, size);; ++*key) {
        sym symbol = (sym)map_get(&symbols->by_hash, *key);
        const char *text = symbols_text(symbols, symbol);
        if (!symbol || (strncmp(text, bytes, size) == 0 && text[size] == '\0'))
            return symbol;
    }
}

sym symbols_intern_bytes(struct symbols *symbols, const char *bytes, size_t size)
{
    if (size == 0)
        return 0;
    uint64_t key;
    sym symbol = probe(symbols, bytes, size, &key);
    if (symbol)
        return symbol;
    vec_push(symbols->texts, arena_copy(&symbols->bytes, bytes, size));
    map_set(&symbols->by_hash, key, (int64_t)symbols->texts.len);
    return (sym)symbols->texts.len;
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
    uint64_t key;
    sym symbol = probe(symbols, text, strlen(text), &key);
    return symbol || !*text ? symbol : NONE;
}

void symbols_release(struct symbols *symbols)
{
    arena_release(&symbols->bytes);
    vec_release(symbols->texts);
    map_release(&symbols->by_hash);
}
