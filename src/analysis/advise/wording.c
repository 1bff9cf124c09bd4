#include "analysis/advise/wording.h"

#include <math.h>
#include <stdio.h>

#include "base/duration.h"

struct counted_noun counted(double count, const char *noun)
{
    struct counted_noun phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.20s %.40s%s", count_text(round(count)).text, noun,
             lround(count) == 1 ? "" : "s");
    return phrase;
}

void append_listed(struct text *text, const char *name, size_t index, size_t count, size_t most)
{
    if (index < most)
        text_format(text, "%s%s", index == 0 ? "" : index + 1 == count ? " and " : ", ", name);
    else if (index == most)
        text_format(text, " and %zu more", count - most);
}

bool is_plain_name(const char *name)
{
    return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")];
}
