#include "policy/kube/framework/reasons.h"

#include <ctype.h>

filter_status reasons_status(struct reasons *reasons, const char *text)
{
    size_t index = 0;
    while (index < reasons->len && !same(reasons->at[index], text))
        index++;
    if (index == reasons->len && index < ARRAY_LEN(reasons->at))
        reasons->at[reasons->len++] = mem_string(text);
    return REASON(index);
}

void reasons_describe(const struct reasons *reasons, unsigned reason, struct text *out)
{
    const char *text = reason < reasons->len ? reasons->at[reason] : "node(s) were refused for other reasons";
    for (; *text; text++)
        text_append(out, iscntrl((unsigned char)*text) ? "?" : text, 1);
}

void reasons_release(struct reasons *reasons)
{
    while (reasons->len)
        free(reasons->at[--reasons->len]);
}
