#include "format/host_list.h"

#include "base/text.h"
#include "format/bounds.h"

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

/* One name of a list such as gpu[01-03,07],cpu9, from the point where `done` has got to; false if it is
 * malformed or too long. */
static bool expand_name(struct symbols *symbols, const char *rest, struct text *done, index_vec *all)
{
    size_t plain = strcspn(rest, "[,");
    size_t before = done->len;
    text_append(done, rest, plain);
    bool sound = all->len < MOST_MADE_NODES && done->len < 256 && strspn(done->at, HOST_LETTERS) == done->len;
    const char *close = rest[plain] == '[' ? strchr(rest + plain, ']') : NULL;
    sound = sound && (close || (done->len && rest[plain] != '['));
    if (sound && !close)
        vec_push(*all, symbols_intern_bytes(symbols, done->at, done->len));
    for (const char *range = rest + plain + 1; sound && close && range < close;) {
        char *end;
        unsigned long first = strtoul(range, &end, 10);
        int width = (int)MIN(end - range, 20);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        sound = width > 0 && first <= last && last < UINT32_MAX && (*end == ',' || end == close);
        for (unsigned long number = first; sound && number <= last; number++) {
            done->len = before + plain;
            text_format(done, "%0*lu", width, number);
            sound = expand_name(symbols, close + 1, done, all);
        }
        range = end + 1;
    }
    done->len = before;
    return sound && close != rest + plain + 1;
}

bool host_list_expand(struct symbols *symbols, const char *list, index_vec *all)
{
    struct text name = { 0 };
    bool sound = true;
    for (size_t depth = 0, at = 0; sound && list[at]; at++) {
        if (at == 0 || (list[at - 1] == ',' && depth == 0))
            sound = expand_name(symbols, list + at, &name, all);
        depth = list[at] == '[' || (depth && list[at] != ']');
    }
    text_release(&name);
    return sound;
}
