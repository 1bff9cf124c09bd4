/* lesson.h - loading and running a lesson: a small scenario with a question, a prediction and an exercise
 *
 * A lesson is a folder with scenario.yaml and lesson.yaml, as podsim-lesson(1) describes.  The lessons in
 * traces/lessons are compiled into podsim.  A lesson stores no results: its answer, claims and goal are SQL
 * expressions over a run. */
#ifndef ANALYSIS_LESSON_LESSON_H
#define ANALYSIS_LESSON_LESSON_H

#include "policy/component/policy.h"
#include "results/db/database.h"

/* A bundled lesson's folder is named NUMBER-NAME. */
#define LESSON_FOLDER "traces/lessons/"
#define BUNDLED_LESSONS ((struct embedded_walk){ .prefix = LESSON_FOLDER, .suffix = "/lesson.yaml" })

typedef SPAN(char const *) text_list;

struct claim {
    const char *says;
    const char *policy; /* replaces the lesson's policy; or "" */
    const char *holds;  /* SQL */
};

struct lesson_file {
    const char *path; /* NULL if the lesson has no such file */
    const char *text; /* NULL unless the file is compiled into podsim */
};

/* lesson.yaml's mayChange.  If it is stated, the exercise fixes all that it does not list. */
struct allowed_changes {
    bool stated, policy;
    text_list settings; /* shell patterns for keys */
    text_list objects;  /* "KIND[/NAME] [FIELD]", also with patterns */
};

/* A text that lesson.yaml lacks is "".  A bare scenario is a trace without a lesson.yaml, so all of its texts
 * are "". */
struct lesson {
    struct arena arena;
    text_list inputs;   /* as given on the command line */
    const char *folder; /* NULL for a bare scenario */
    int number;         /* 0 unless it is bundled */
    const char *name;   /* NULL unless the lesson is bundled */
    const char *title, *question, *predict, *exercise, *solution;
    text_list story, commands;
    const char *answer, *goal; /* SQL */
    VEC(struct claim) claims;
    const char *policy;
    text_list settings;
    usec until;
    struct lesson_file scenario, usage;
    struct allowed_changes may_change;
    const char *original; /* the bundled lesson that this is a student's copy of */
};

/* `inputs` is a lesson's folder, a bundled lesson's name or number, or the files of any trace.  It must
 * outlive the lesson.  Return 0, or -1 with err set.  Release the lesson in both cases. */
int lesson_load(struct lesson *lesson, text_list inputs, struct error *err);

/* Load a bundled lesson by a name from BUNDLED_LESSONS, even if a folder of that name exists.  The lesson's
 * `inputs` is empty. */
int lesson_load_bundled(struct lesson *lesson, const char *name, struct error *err);

/* Load the bundled lesson that `copy` names as its original. */
int lesson_load_original(struct lesson *lesson, const struct lesson *copy, struct error *err);

/* Load a student's work on `exercise`.  `scenario` names a file of the current folder that is the whole
 * submission; if it is NULL, the current folder is the submission.  What the submission lacks comes from the
 * exercise, whose files are in the absolute `exercise_folder` unless it is bundled. */
int lesson_load_submission(struct lesson *lesson, const char *scenario, const struct lesson *exercise,
                           const char *exercise_folder, struct error *err);

void lesson_release(struct lesson *lesson);

/* Make a new folder with a bundled lesson's files.  Return 0, or -1 with err set. */
int lesson_copy(const struct lesson *lesson, const char *folder, struct error *err);

/* What a student may change without editing a file. */
struct variation {
    const char *policy; /* NULL for the lesson's */
    text_list overrides;
    struct permissions permissions;
    usec until;     /* NEVER for the lesson's */
    bool realistic; /* do not add the policy `ideal` */
    bool offline;   /* refuse a policy that would call an extender */
};

/* One run of a lesson, both as a `struct run` and as an in-memory results database. */
struct lesson_run {
    const char *policy_name;
    struct trace *trace;
    struct policy *policy;
    struct run *run;
    struct database database;
    int64_t run_id;
};

/* Run the lesson.  A scenario that is too large to draw is an error.  Return 0, or -1 with err set.  Release
 * `out` in both cases. */
int lesson_execute(const struct lesson *lesson, const struct variation *variation, struct lesson_run *out,
                   struct error *err);
void lesson_run_release(struct lesson_run *lesson_run);

#endif
