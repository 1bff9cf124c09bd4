#include "analysis/common/message_compare.h"

#include <ctype.h>

#include "base/text.h"
#include "base/vec.h"
#include "model/release.h"

#define LEAD "nodes are available: "
#define PREEMPTION "preemption: "

/* A reason that starts with the first text means the second.  An empty one is a reason that some releases
 * leave out. */
static const char *const synonyms[][2] = {
    { "node(s) had untolerated taint", "taint" },
    { "node(s) had taint", "taint" },
    { "node(s) didn't match node selector", "selector" },
    { "node(s) didn't match Pod's node affinity", "selector" },
    { "Insufficient pods", "Too many pods" },
    { "node(s) didn't match pod affinity/anti-affinity", "" },
    { "node is filtered out by the prefilter result", "" },
    { "node(s) didn't satisfy plugin(s)", "" },
};

struct clause {
    char *reason;
    int64_t nodes;
};

typedef VEC(struct clause) clauses;

static void add_clause(clauses *list, const char *reason, int64_t nodes, bool release_is_known)
{
    for (size_t i = 0; i < ARRAY_LEN(synonyms); i++)
        reason = starts_with(reason, synonyms[i][0]) ? synonyms[i][1] : reason;
    reason = release_wording((struct kube_release){ 0 }, reason);
    if (!release_is_known && same(reason, "No preemption victims found for incoming pod"))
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
static void normalise_sentence(char *text, bool release_is_known, struct text *out)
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
        add_clause(&list, reason + strspn(reason, " "), MIN(nodes, INT32_MAX), release_is_known);
    }
    vec_sort(list, by_reason);
    text_format(out, "%lld:", (long long)all);
    EACH (clause, list) {
        text_format(out, " %lld %s,", (long long)clause->nodes, clause->reason);
        free(clause->reason);
    }
    vec_release(list);
}

static void normalise(const char *message, bool with_preemption, bool release_is_known, struct text *out)
{
    char *copy = mem_string(message);
    char *preemption = strstr(copy, PREEMPTION);
    if (preemption)
        *preemption = '\0';
    normalise_sentence(copy, release_is_known, out);
    if (preemption && with_preemption)
        normalise_sentence(preemption + strlen(PREEMPTION), release_is_known, out);
    free(copy);
}

bool refusals_agree(const char *own, const char *recorded, bool release_is_known)
{
    struct text first = { 0 };
    struct text second = { 0 };
    bool with_preemption = release_is_known || strstr(recorded, PREEMPTION);
    normalise(own, with_preemption, release_is_known, &first);
    normalise(recorded, with_preemption, release_is_known, &second);
    bool agree = same(text_string(&first), text_string(&second));
    text_release(&first);
    text_release(&second);
    return agree;
}
