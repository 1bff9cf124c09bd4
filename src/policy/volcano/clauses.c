#include "policy/volcano/clauses.h"

struct text *clauses_add(clauses *list, int64_t count, const char *words)
{
    if (count == 0)
        return NULL;
    vec_push(*list, (struct text){ 0 });
    text_format(&vec_last(*list), "%lld %s", (long long)count, words);
    return &vec_last(*list);
}

static int bytewise(const void *a, const void *b)
{
    return strcmp(text_string(a), text_string(b));
}

void clauses_write(clauses *list, struct text *out)
{
    vec_sort(*list, bytewise);
    EACH (clause, *list) {
        text_format(out, "%s%s", clause == list->at ? "" : ", ", text_string(clause));
        text_release(clause);
    }
    vec_release(*list);
}
