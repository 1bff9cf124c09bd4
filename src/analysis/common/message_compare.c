#include "analysis/common/message_compare.h"

#include <ctype.h>

#include "base/text.h"
#include "base/vec.h"

#define LEAD "nodes are available: "
#define PREEMPTION "preemption: "
#define CLAIMS "no new claims to deallocate"

/* A reason that starts with the first text means the second.  An empty one only repeated another reason. */
static const char *const synonyms[][2] = {
    { "node(s) had untolerated taint", "taint" },
    { "node(s) had taint", "taint" },
    { "node(s) didn't match node selector", "selector" },
    { "node(s) didn't match Pod's node affinity", "selector" },
    { "node(s) had volume node affinity conflict", "volume" },
    { "node(s) didn't match PersistentVolume's node affinity", "volume" },
    { "Insufficient pods", "Too many pods" },
    { "node(s) didn't match pod affinity/anti-affinity", "" },
};

struct clause {
    char *reason;
    int64_t nodes;
};

typedef VEC(struct clause) clauses;

static void add_clause(clauses *list, const char *reason, int64_t nodes, bool is_older)
{
    for (size_t i = 0; i < ARRAY_LEN(synonyms); i++)
        reason = starts_with(reason, synonyms[i][0]) ? synonyms[i][1] : reason;
    /* Earlier releases look for victims even on a node that is too small for the pod. */
    if (is_older && same(reason, "No preemption victims found for incoming pod"))
        reason = "Preemption is not helpful for scheduling";
    EACH (clause, *list) {
        if (same(clause->reason, reason)) {
            clause->nodes += nodes;
            return;
        }
    }
    if (*reason)
        vec_push(*list, (struct clause){ mem_string(reason), nodes });
}

static int by_reason(const void *a, const void *b)
{
    return strcmp(((const struct clause *)a)->reason, ((const struct clause *)b)->reason);
}

/* Normalise the first sentence of `text`, which is changed.  A reason without a count holds for every node.
 */
static void normalise_sentence(char *text, bool is_older, struct text *out)
{
    char *lead = strstr(text, LEAD);
    char *next = lead ? lead + strlen(LEAD) : text;
    char *end = strstr(next, ". ");
    int64_t all = starts_with(text, "0/") ? strtol(text + 2, NULL, 10) : 0;
    clauses list = { 0 };
    end = end ? end : next + strlen(next);
    while (end > next && end[-1] == '.')
        end--;
    *end = '\0';
    while (next) {
        char *reason = next;
        int64_t nodes = isdigit((unsigned char)*reason) ? strtol(reason, &reason, 10) : all;
        for (next = strstr(reason, ", "); next && !isdigit((unsigned char)next[2]);)
            next = strstr(next + 2, ", ");
        if (next) {
            *next = '\0';
            next += 2;
        }
        add_clause(&list, reason + strspn(reason, " "), MIN(nodes, INT32_MAX), is_older);
    }
    vec_sort(list, by_reason);
    text_format(out, "%lld:", (long long)all);
    EACH (clause, list) {
        text_format(out, " %lld %s,", (long long)clause->nodes, clause->reason);
        free(clause->reason);
    }
    vec_release(list);
}

static void normalise(const char *message, bool with_preemption, bool is_older, struct text *out)
{
    char *copy = mem_string(message);
    char *preemption = strstr(copy, PREEMPTION);
    if (preemption)
        *preemption = '\0';
    normalise_sentence(copy, is_older, out);
    if (preemption && with_preemption)
        normalise_sentence(preemption + strlen(PREEMPTION), is_older, out);
    free(copy);
}

bool refusals_agree(const char *own, const char *recorded)
{
    struct text first = { 0 };
    struct text second = { 0 };
    bool is_older = !strstr(recorded, CLAIMS);
    bool with_preemption = !is_older || strstr(recorded, PREEMPTION);
    normalise(own, with_preemption, is_older, &first);
    normalise(recorded, with_preemption, is_older, &second);
    bool agree = same(text_string(&first), text_string(&second));
    text_release(&first);
    text_release(&second);
    return agree;
}
