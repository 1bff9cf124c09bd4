/* advice.h - what advise finds: items of advice, and what each check looked at
 *
 * Every text is plain, and lasts as long as the findings.  A zeroed `findings` is empty and ready. */
#ifndef ANALYSIS_ADVISE_ADVICE_H
#define ANALYSIS_ADVISE_ADVICE_H

#include "base/arena.h"
#include "base/notes.h"
#include "base/text.h"

struct policy_file {
    const char *name; /* such as "scheduler.yaml"; --write puts the item's number in front */
    const char *text;
};

enum { MOST_POLICY_FILES = 4, MOST_EFFECTS = 4 };

/* A change to the input or the policy.  A zeroed one changes nothing. */
struct remedy {
    const char *patch; /* manifests, as a further INPUT: see patches.h; or NULL */
    /* What to give to -p instead of the user's policy, or NULL.  A part between commas that is the name of
     * one of the files stands for that file. */
    const char *policy;
    struct policy_file files[MOST_POLICY_FILES]; /* a NULL name ends them */
};

/* One measure in the replays without the remedy and with it, as in "mean wait", "34 s" and "8 s". */
struct effect {
    const char *measure, *before, *after;
};

/* The command that shows an effect again.  The reports add the inputs, the user's flags and the remedy.  For
 * `compare` they give both policies.  For any other command they print it twice, without the remedy and with
 * it. */
struct proof {
    const char *command; /* such as "survive" */
    const char *flags;   /* such as "--each zone", quoted for a shell; or NULL */
    const char *change;  /* what-if flags that stand for the remedy, in place of its patch; or NULL */
};

struct advice {
    const char *check;   /* findings_advise sets it */
    const char *subject; /* NAMESPACE/NAME, a pool or "scheduler" */
    /* The other objects that the remedy changes.  One item covers like faults, to keep the list short. */
    SPAN(const char *) other_subjects;
    const char *title; /* the change, as a short command without a full stop: "Let shop/legacy lose a pod" */
    const char *text;  /* whole sentences: what is wrong, and what the remedy changes */
    struct effect effects[MOST_EFFECTS]; /* a NULL measure ends them */
    const char *drawback;    /* whole sentences on what gets worse; NULL if nothing measured does */
    const char *how;         /* how to put it into effect, if the patch is not all; or NULL */
    double value;            /* from value.h */
    double saving_per_month; /* in the prices' currency, or 0 */
    bool adds_nodes;         /* to the pool that is its subject */
    struct remedy remedy;
    struct proof proof;
};

enum gap_kind {
    GAP_NO_REMEDY,   /* a replay shows a fault, and none shows a cure */
    GAP_CANNOT_TELL, /* there may be something to change, and the input or the model cannot show it */
};

/* Something that keeps the answer from being "nothing to change". */
struct gap {
    const char *check;
    enum gap_kind kind;
    const char *subject; /* or NULL */
    const char *text;    /* whole sentences: the cause, and what the user can do */
};

/* What one check looked at, in a phrase: "12 budgets, in a drain of 40 nodes".  A check that has nothing to
 * look at says why: "no usage in the input; add a table of usage". */
struct coverage_line {
    const char *check, *text;
};

struct findings {
    VEC(struct advice) advice; /* in the end, the most valuable first */
    VEC(struct gap) gaps;
    VEC(struct coverage_line) looked_at;
    struct notes notes; /* of the input and the policy */
    size_t replays;     /* trial_run counts itself; a check that replays in another way adds its own */
    const char *check;  /* the name of the one that is running */
    struct arena arena;
};

/* A text that lasts as long as the findings. */
PRINTF_LIKE(2) const char *findings_text(struct findings *findings, const char *format, ...);

/* The same for a text that has been built, less a leading space; NULL if it is empty.  This releases `text`.
 */
const char *findings_keep(struct findings *findings, struct text *text);

/* A name from the input as one word of a command, quoted if need be. */
const char *findings_shell_word(struct findings *findings, const char *word);

/* The item's texts must last as long as the findings: use literals and findings_text. */
void findings_advise(struct findings *findings, struct advice advice);

PRINTF_LIKE(4)
void findings_gap(struct findings *findings, enum gap_kind kind, const char *subject, const char *format,
                  ...);
PRINTF_LIKE(2) void findings_looked_at(struct findings *findings, const char *format, ...);

/* Whether an item adds nodes to the pool, or to any pool if that is NULL. */
bool findings_add_nodes(const struct findings *findings, const char *pool);

size_t findings_count_gaps(const struct findings *findings, enum gap_kind kind);
void findings_release(struct findings *findings);

#endif
