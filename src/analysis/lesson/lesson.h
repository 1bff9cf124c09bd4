/* lesson.h - a small scenario with a question, a prediction and an exercise, and running it
 *
 * A lesson is a folder with scenario.yaml and lesson.yaml, as podsim-lesson(1) describes; those of
 * traces/lessons are compiled in.  It states no result: its answer, claims and goal are SQL over a run. */
#ifndef ANALYSIS_LESSON_LESSON_H
#define ANALYSIS_LESSON_LESSON_H

#include "policy/component/policy.h"
#include "results/db/database.h"

/* A bundled lesson's folder is its number, a hyphen and its name. */
#define LESSON_FOLDER "traces/lessons/"
#define BUNDLED_LESSONS ((struct embedded_walk){ .prefix = LESSON_FOLDER, .suffix = "/lesson.yaml" })

typedef SPAN(char const *) text_list;

struct claim {
    const char *says;
    const char *policy; /* in place of the lesson's; or "" */
    const char *holds;  /* SQL */
};

/* Texts are "" where the file has none, and all are for a bare scenario. */
struct lesson {
    struct arena arena;
    text_list inputs;   /* as they were typed */
    const char *folder; /* NULL for a bare scenario */
    int number;         /* 0 unless it is bundled */
    const char *name;   /* of a bundled one */
    const char *title, *question, *predict, *exercise, *solution;
    text_list story, commands;
    const char *answer, *goal; /* SQL */
    VEC(struct claim) claims;
    const char *policy;
    text_list settings;
    usec until;
};

/* `inputs`, which must outlive it, are a lesson's folder, a bundled lesson's name or number, or else any
 * trace.  Return 0, or -1 with err set; release the lesson either way. */
int lesson_load(struct lesson *lesson, text_list inputs, struct error *err);

/* The same by the name that a walk of BUNDLED_LESSONS gives, whatever files there are; it has no inputs. */
int lesson_load_bundled(struct lesson *lesson, const char *name, struct error *err);

void lesson_release(struct lesson *lesson);

/* Make a new folder with a bundled lesson's files.  Return 0, or -1 with err set. */
int lesson_copy(const struct lesson *lesson, const char *folder, struct error *err);

/* What a student may change without editing a file. */
struct variation {
    const char *policy; /* NULL for the lesson's */
    text_list overrides;
    struct permissions permissions;
    usec until;     /* NEVER for the lesson's */
    bool realistic; /* without the policy `ideal` */
};

/* One run of a lesson, both as the engine left it and in a database in memory. */
struct playing {
    const char *policy_name;
    struct trace *trace;
    struct policy *policy;
    struct run *run;
    struct database database;
    int64_t run_id;
};

/* A scenario that is too large to draw is refused.  Return 0, or -1 with err set; release it either way. */
int lesson_play(const struct lesson *lesson, const struct variation *variation, struct playing *out,
                struct error *err);
void playing_release(struct playing *playing);

#endif
