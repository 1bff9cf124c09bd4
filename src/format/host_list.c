#include "format/host_list.h"

#include "base/text.h"
#include "format/bounds.h"

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

/* Expand one entry of a list such as gpu[01-03,07],cpu9.  `prefix` is the part of the name that is already
 * expanded, and `rest` is what follows it.  Return false if the entry is malformed or too long. */
static bool expand_name(struct symbols *symbols, const char *rest, struct text *prefix, index_vec *all)
{
    size_t plain = strcspn(rest, "[,");
    size_t before = prefix->len;
    text_append(prefix, rest, plain);
    bool valid =
        all->len < MOST_MADE_NODES && prefix->len < 256 && strspn(prefix->at, HOST_LETTERS) == prefix->len;
    const char *close = rest[plain] == '[' ? strchr(rest + plain, ']') : NULL;
    valid = valid && (close || (prefix->len && rest[plain] != '['));
    if (valid && !close)
        vec_push(*all, symbols_intern_bytes(symbols, prefix->at, prefix->len));
    for (const char *range = rest + plain + 1; valid && close && range < close;) {
        char *end;
        unsigned long first = strtoul(range, &end, 10);
        int width = (int)MIN(end - range, 20);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        valid = width > 0 && first <= last && last < UINT32_MAX && (*end == ',' || end == close);
        for (unsigned long number = first; valid && number <= last; number++) {
            prefix->len = before + plain;
            text_format(prefix, "%0*lu", width, number);
            valid = expand_name(symbols, close + 1, prefix, all);
        }
        range = end + 1;
    }
    prefix->len = before;
    return valid && close != rest + plain + 1;
}

bool host_list_expand(struct symbols *symbols, const char *list, index_vec *all)
{
    struct text name = { 0 };
    bool valid = true;
    for (size_t depth = 0, at = 0; valid && list[at]; at++) {
        if (at == 0 || (list[at - 1] == ',' && depth == 0))
            valid = expand_name(symbols, list + at, &name, all);
        depth = list[at] == '[' || (depth && list[at] != ']');
    }
    text_release(&name);
    return valid;
}
