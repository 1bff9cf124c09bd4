#include "analysis/lesson/marking.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/processes.h"

enum { MOST_CPU_SECONDS = 10, MOST_WALL_SECONDS = 60, MOST_GIBIBYTES = 1 };

struct marking {
    struct exercise_rules rules;
    struct variation variation;
    const char *folder;
    char *exercise_folder; /* absolute; NULL for a bundled lesson */
};

static void set_limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){ most, most }); /* it fails only if a lower limit applies already */
}

/* Memory counts from what the process has already mapped, which under a sanitizer is terabytes. */
static void limit_this_process(void)
{
    char sizes[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(sizes, sizeof sizes, file))
        set_limit(RLIMIT_AS,
                  strtoull(sizes, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + ((rlim_t)MOST_GIBIBYTES << 30));
    if (file)
        fclose(file);
    set_limit(RLIMIT_CPU, MOST_CPU_SECONDS);
    set_limit(RLIMIT_CORE, 0);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); /* the table says when a limit is reached */
    signal(SIGALRM, SIG_DFL);
    alarm(MOST_WALL_SECONDS);
}

static bool is_folder(const char *name)
{
    struct stat status;
    return lstat(name, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Working inside the submission keeps its name, which may have commas, out of the list of policies.  The
 * files are checked first, so that a scenario that breaks the rules need not run. */
static int mark_in_child(const struct marking *marking, const char *name, struct lesson *attempt,
                         struct lesson_run *lesson_run, struct mark *mark, struct error *err)
{
    bool has_entered = chdir(marking->folder) == 0;
    bool is_file = has_entered && !is_folder(name);
    if (!has_entered || (!is_file && chdir(name)))
        return error_set(err, "the folder cannot be opened: %s; check its permissions", strerror(errno));
    if (lesson_load_submission(attempt, is_file ? name : NULL, marking->rules.lesson,
                               marking->exercise_folder, err) ||
        rules_check_files(&marking->rules, attempt, &mark->reason, err))
        return -1;
    if (mark->reason.len)
        return 0;
    if (lesson_execute(attempt, &marking->variation, lesson_run, err) ||
        lesson_mark(&marking->rules, attempt, &marking->variation, lesson_run, mark, err))
        return -1;
    if (mark->result == MARK_NOT_SOLVED && !mark->reason.len)
        text_format(&mark->reason, "it does not meet the goal");
    return 0;
}

/* The message is a digit for the result, and then the reason. */
static _Noreturn void run_child(const struct marking *marking, const char *name,
                                const struct child_process *child)
{
    struct lesson attempt;
    struct lesson_run lesson_run;
    struct mark mark = { .result = MARK_NOT_SOLVED };
    struct error err;
    struct text message = { 0 };
    limit_this_process();
    if (mark_in_child(marking, name, &attempt, &lesson_run, &mark, &err))
        text_format(&message, "%d%s", MARK_CANNOT_RUN, err.message);
    else
        text_format(&message, "%d%s", mark.result, text_string(&mark.reason));
    process_exit(child, &message);
}

static int take_mark(void *context, size_t index, const struct text *message, struct error *err)
{
    (void)index, (void)err;
    struct mark *mark = context;
    mark->result = (enum mark_result)(*text_string(message) - '0');
    text_format(&mark->reason, "%s", text_string(message) + 1);
    return 0;
}

static void mark_one(const struct marking *marking, const char *name, const char *shown_name,
                     struct marks *out)
{
    struct mark mark = { .result = MARK_CANNOT_RUN };
    struct child_process child;
    struct error ignored;
    enum fork_result forked =
        processes_fork(&(struct process_work){ 1, 1, &mark, take_mark }, &child, &ignored);
    if (forked == FORK_IN_CHILD)
        run_child(marking, name, &child);
    if (forked == FORK_FAILED)
        text_format(&mark.reason, "it did not finish within %d s of CPU time and %d GiB of memory",
                    MOST_CPU_SECONDS, MOST_GIBIBYTES);
    out->counts[mark.result]++;
    vec_push(out->rows, (struct marked_submission){ mem_string(shown_name), mark });
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

/* A folder with a lesson's files and no subfolder. */
static bool is_one_submission(const char *folder, struct dirent *const *entries, int count)
{
    struct text path = { 0 };
    bool has_files = false;
    bool has_folders = false;
    for (int i = 0; i < count; i++) {
        text_reset(&path);
        text_format(&path, "%s/%s", folder, entries[i]->d_name);
        has_files |= same(entries[i]->d_name, "lesson.yaml") ||
                     (count == 1 && same(entries[i]->d_name, "scenario.yaml"));
        has_folders |= is_folder(text_string(&path));
    }
    text_release(&path);
    return has_files && !has_folders;
}

static int mark_entries(const struct marking *marking, struct marks *out, struct error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(marking->folder, &entries, is_visible, versionsort);
    if (count < 0)
        return error_set(err, "%s: %s; give --mark the folder that holds the submissions", marking->folder,
                         strerror(errno));
    bool is_one = is_one_submission(marking->folder, entries, count);
    if (is_one)
        mark_one(marking, ".", marking->folder, out);
    for (int i = 0; i < count; i++) {
        if (!is_one)
            mark_one(marking, entries[i]->d_name, entries[i]->d_name, out);
        free(entries[i]);
    }
    free(entries);
    return count
               ? 0
               : error_set(err, "%s: the folder is empty; put a folder or a scenario in it for each student",
                           marking->folder);
}

/* A mistake in the teacher's files must not show as every student's. */
static int check_exercise(const struct marking *marking, struct error *err)
{
    const struct lesson *exercise = marking->rules.lesson;
    struct lesson_run lesson_run;
    struct mark mark = { 0 };
    int status = lesson_execute(exercise, &marking->variation, &lesson_run, err) ||
                 lesson_mark(&marking->rules, exercise, &marking->variation, &lesson_run, &mark, err);
    text_release(&mark.reason);
    lesson_run_release(&lesson_run);
    return status ? -1 : 0;
}

int mark_submissions(const struct lesson *exercise, const char *folder, struct marks *out, struct error *err)
{
    struct marking marking = { .variation = { .until = NEVER, .offline = true },
                               .folder = folder,
                               .exercise_folder =
                                   exercise->number ? NULL : realpath(exercise->folder, NULL) };
    *out = (struct marks){ 0 };
    int status = rules_open(&marking.rules, exercise, marking.variation.permissions, err) ||
                 check_exercise(&marking, err) || mark_entries(&marking, out, err);
    rules_close(&marking.rules);
    free(marking.exercise_folder);
    return status ? -1 : 0;
}

void marks_release(struct marks *marks)
{
    EACH (row, marks->rows) {
        free(row->name);
        text_release(&row->mark.reason);
    }
    vec_release(marks->rows);
}
