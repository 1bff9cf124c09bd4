#include "analysis/common/message_compare.h"

#include "base/text.h"

static void normalise(const char *message, struct text *out)
{
    static const char lead[] = "nodes are available: ";
    const char *clause = strstr(message, lead);
    if (!clause) {
        text_format(out, "%s", message);
        return;
    }
    clause += strlen(lead);
    text_append(out, message, (size_t)(clause - message));
    const char *stop = strstr(clause, ". ");
    const char *end = stop ? stop : clause + strlen(clause) - (*clause && strchr(clause, 0)[-1] == '.');
    long tainted = 0;
    while (clause < end) {
        const char *comma = strstr(clause, ", ");
        const char *next = comma && comma < end ? comma : end;
        char *reason;
        long nodes = strtol(clause, &reason, 10);
        if (starts_with(reason, " node(s) had untolerated taint"))
            tainted += MAX(0, MIN(nodes, INT32_MAX));
        else
            text_format(out, "%.*s, ", (int)(next - clause), clause);
        clause = next == end ? end : next + 2;
    }
    const char *preemption = strstr(end, "preemption: ");
    text_format(out, "%ld tainted. %s", tainted, preemption ? preemption : "");
}

bool refusals_agree(const char *a, const char *b)
{
    struct text first = { 0 };
    struct text second = { 0 };
    normalise(a, &first);
    normalise(b, &second);
    bool agree = same(text_string(&first), text_string(&second));
    text_release(&first);
    text_release(&second);
    return agree;
}
