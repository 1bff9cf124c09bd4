#include "analysis/lesson/lesson.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/whole_file.h"
#include "format/documents.h"
#include "input/load.h"
#include "policy/extender/extender.h"
#include "results/store.h"

enum { MOST_NODES_DRAWN = 20, MOST_PODS_DRAWN = 200 };

/* clang-format off */
static const struct field lesson_fields[] = {
    TEXT("title"), TEXT("policy"), TEXTS("settings"), TEXT("until"), TEXTS("story"), TEXT("question"),
    TEXT("predict"), TEXT("answer"),
    OBJECTS("claims", (FIELDS(TEXT("says"), TEXT("policy"), TEXT("holds"), DROP("")))),
    TEXT("exercise"), TEXT("goal"), TEXT("solution"), TEXTS("commands"), TEXT("original"),
    OBJECT("mayChange", (FIELDS(FLAG("policy"), TEXTS("settings"), TEXTS("objects"), DROP("")))), DROP("")
};
/* clang-format on */

static const char *keep(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

static const char *path_in(struct arena *arena, const char *folder, const char *file)
{
    size_t size = strlen(folder) + strlen(file) + 2;
    char *path = arena_alloc(arena, size);
    snprintf(path, size, "%s%s%s", folder, *folder && folder[strlen(folder) - 1] == '/' ? "" : "/", file);
    return path;
}

/* Line breaks in the YAML are only layout, so they become spaces. */
static const char *keep_scalar(struct lesson *lesson, struct value value)
{
    struct brief room;
    const char *text = value_exists(value) ? value_scalar(value, &room) : "";
    char *copy = arena_copy(&lesson->arena, text, strlen(text));
    for (char *at = copy; (at = strchr(at, '\n'));)
        *at = at[1] ? ' ' : '\0';
    return copy;
}

static text_list keep_list(struct lesson *lesson, struct value list)
{
    const char **texts = ARENA_NEW(&lesson->arena, const char *, value_length(list));
    size_t count = 0;
    EACH_CHILD (item, list)
        texts[count++] = keep_scalar(lesson, item.value);
    return (text_list){ texts, count };
}

static void keep_texts(struct lesson *lesson, struct value document)
{
    lesson->title = keep_scalar(lesson, value_at(document, "title"));
    lesson->question = keep_scalar(lesson, value_at(document, "question"));
    lesson->predict = keep_scalar(lesson, value_at(document, "predict"));
    lesson->answer = keep_scalar(lesson, value_at(document, "answer"));
    lesson->exercise = keep_scalar(lesson, value_at(document, "exercise"));
    lesson->goal = keep_scalar(lesson, value_at(document, "goal"));
    lesson->solution = keep_scalar(lesson, value_at(document, "solution"));
    lesson->policy = keep_scalar(lesson, value_at(document, "policy"));
    lesson->original = keep_scalar(lesson, value_at(document, "original"));
}

static int read_lesson(void *context, struct value document, const char *implied_kind, struct error *err)
{
    (void)implied_kind;
    struct lesson *lesson = context;
    uint64_t digest = 0;
    if (*lesson->title)
        return error_set(err,
                         "lesson.yaml has a second document; keep one, and put manifests in scenario.yaml");
    if (field_filter_check(document, &(struct field)OBJECT("", lesson_fields), &digest, NULL, err))
        return -1;
    keep_texts(lesson, document);
    lesson->story = keep_list(lesson, value_at(document, "story"));
    lesson->settings = keep_list(lesson, value_at(document, "settings"));
    lesson->commands = keep_list(lesson, value_at(document, "commands"));
    struct value allowed = value_at(document, "mayChange");
    lesson->may_change = (struct allowed_changes){
        value_exists(allowed), same(keep_scalar(lesson, value_at(allowed, "policy")), "true"),
        keep_list(lesson, value_at(allowed, "settings")), keep_list(lesson, value_at(allowed, "objects"))
    };
    EACH_CHILD (claim, value_at(document, "claims")) {
        vec_push(lesson->claims, (struct claim){ keep_scalar(lesson, value_at(claim.value, "says")),
                                                 keep_scalar(lesson, value_at(claim.value, "policy")),
                                                 keep_scalar(lesson, value_at(claim.value, "holds")) });
        if (!*vec_last(lesson->claims).says || !*vec_last(lesson->claims).holds)
            return error_set(err, "claim %zu is incomplete; give it both `says` and `holds`",
                             lesson->claims.len);
    }
    if (!*lesson->predict != !*lesson->answer || !*lesson->exercise != !*lesson->goal)
        return error_set(err, "`predict` needs an `answer`, and `exercise` a `goal`; give both or neither");
    const char *until = keep_scalar(lesson, value_at(document, "until"));
    return *until && duration_parse(until, &lesson->until, err) ? error_blame(err, until) : 0;
}

static void take_bundled(struct lesson *lesson, const char *numbered_name)
{
    char *hyphen = NULL;
    lesson->folder = path_in(&lesson->arena, LESSON_FOLDER, numbered_name);
    lesson->number = (int)strtol(numbered_name, &hyphen, 10);
    lesson->name = keep(&lesson->arena, hyphen + 1);
}

static bool find_bundled(struct lesson *lesson, const char *typed, struct suggestion *nearest)
{
    for (struct embedded_walk walk = BUNDLED_LESSONS; embedded_next(&walk);) {
        int64_t number = 0;
        take_bundled(lesson, walk.name);
        suggestion_consider(nearest, typed, lesson->name);
        if (parse_integer(typed, &number) ? number == lesson->number
                                          : !strcasecmp(typed, lesson->name) || same(typed, walk.name))
            return true;
    }
    lesson->folder = lesson->name = NULL;
    lesson->number = 0;
    return false;
}

/* A folder takes precedence over a bundled lesson of the same name, so that a student's edits are never
 * ignored. */
static int find(struct lesson *lesson, const char *typed, struct error *err)
{
    struct suggestion nearest = { 0 };
    size_t stem = strlen(typed) - MIN(strlen(typed), strlen("lesson.yaml"));
    if (same(typed + stem, "lesson.yaml") && (stem == 0 || typed[stem - 1] == '/'))
        lesson->folder = stem ? arena_copy(&lesson->arena, typed, stem) : ".";
    else if (access(path_in(&lesson->arena, typed, "lesson.yaml"), F_OK) == 0)
        lesson->folder = typed;
    else if (!find_bundled(lesson, typed, &nearest) && !same(typed, "-") && access(typed, F_OK))
        return error_set(err, "\"%s\" is neither a lesson nor a file; %s`podsim lesson` lists the lessons",
                         typed, suggestion_text(&nearest).text);
    return 0;
}

static struct lesson_file file_of(struct lesson *lesson, const char *name)
{
    const char *path = path_in(&lesson->arena, lesson->folder, name);
    return (struct lesson_file){ path, lesson->number ? embedded_text(path) : NULL };
}

static int read_folder(struct lesson *lesson, struct error *err)
{
    struct lesson_file usage = file_of(lesson, "usage.csv");
    if (lesson->number ? usage.text != NULL : access(usage.path, F_OK) == 0)
        lesson->usage = usage;
    lesson->scenario = file_of(lesson, "scenario.yaml");
    const char *path = path_in(&lesson->arena, lesson->folder, "lesson.yaml");
    if (lesson->number ? documents_read_text(path, embedded_text(path), read_lesson, lesson, err)
                       : documents_read_file(path, read_lesson, lesson, err))
        return -1;
    lesson->policy = *lesson->policy ? lesson->policy : "default";
    return *lesson->title
               ? 0
               : error_set(err, "%s: the lesson has no title; add one, as podsim-lesson(1) shows", path);
}

static void begin(struct lesson *lesson, text_list inputs)
{
    *lesson = (struct lesson){ .inputs = inputs, .until = NEVER };
    keep_texts(lesson, (struct value){ 0 });
    lesson->policy = "default";
}

int lesson_load(struct lesson *lesson, text_list inputs, struct error *err)
{
    begin(lesson, inputs);
    if (inputs.len == 1 && find(lesson, inputs.at[0], err))
        return -1;
    return lesson->folder ? read_folder(lesson, err) : 0;
}

int lesson_load_bundled(struct lesson *lesson, const char *name, struct error *err)
{
    begin(lesson, (text_list){ 0 });
    take_bundled(lesson, name);
    return read_folder(lesson, err);
}

int lesson_load_original(struct lesson *lesson, const struct lesson *copy, struct error *err)
{
    struct suggestion nearest = { 0 };
    begin(lesson, copy->inputs);
    if (find_bundled(lesson, copy->original, &nearest))
        return read_folder(lesson, err);
    return error_set(err, "%s/lesson.yaml: original: \"%s\" is not a bundled lesson; %sor delete the line",
                     copy->folder, copy->original,
                     *suggestion_text(&nearest).text ? suggestion_text(&nearest).text : "name one, ");
}

/* Return 1 if the current folder has the file, 0 if not, or -1 with err set.  A link could lead to another
 * student's work. */
static int is_submitted(const char *name, struct error *err)
{
    struct stat status;
    if (strchr(name, '/'))
        return error_set(err, "%s is not beside lesson.yaml; put the file there, and give only its name",
                         name);
    if (lstat(name, &status))
        return 0;
    return S_ISREG(status.st_mode) ? 1
                                   : error_set(err, "%s is not a plain file; submit the file itself", name);
}

static int take_file(struct lesson *lesson, struct lesson_file *file, const char *name,
                     struct lesson_file given, const char *exercise_folder, struct error *err)
{
    int found = is_submitted(name, err);
    if (found > 0)
        *file = (struct lesson_file){ same(name, "-") ? "./-" : name, NULL };
    else if (given.text || !given.path)
        *file = given;
    else
        *file = (struct lesson_file){ path_in(&lesson->arena, exercise_folder, name), NULL };
    return found;
}

static bool lists_part(const char *spec, const char *part)
{
    size_t size = strlen(part);
    for (const char *at = spec; at; at = strchr(at, ','), at += at != NULL)
        if (strcspn(at, ",") == size && !strncmp(at, part, size))
            return true;
    return false;
}

/* A file of the policy is the student's own, or else one that the exercise's policy names. */
static int locate_policy(struct lesson *lesson, const struct lesson *exercise, const char *exercise_folder,
                         bool has_own_files, struct error *err)
{
    struct text spec = { 0 };
    const char *parts = *lesson->policy ? lesson->policy : exercise->policy;
    int found = 0;
    for (char *rest = arena_copy(&lesson->arena, parts, strlen(parts)); rest && found >= 0;) {
        const char *part = strsep(&rest, ",");
        bool is_file = !policy_bundled_text(part) && (!strchr(part, '=') || access(part, F_OK) == 0);
        bool is_given = is_file && lists_part(exercise->policy, part);
        found = is_file && has_own_files && !(is_given && strchr(part, '/')) ? is_submitted(part, err) : 0;
        if (is_given && !found && *part != '/')
            part = path_in(&lesson->arena, exercise_folder, part);
        text_format(&spec, "%s%s", part, rest ? "," : "");
    }
    lesson->policy = keep(&lesson->arena, text_string(&spec));
    text_release(&spec);
    return found < 0 ? -1 : 0;
}

static text_list joined(struct arena *arena, text_list first, text_list second)
{
    const char **texts = ARENA_NEW(arena, const char *, first.len + second.len);
    for (size_t i = 0; i < first.len + second.len; i++)
        texts[i] = i < first.len ? first.at[i] : second.at[i - first.len];
    return (text_list){ texts, first.len + second.len };
}

int lesson_load_submission(struct lesson *lesson, const char *scenario, const struct lesson *exercise,
                           const char *exercise_folder, struct error *err)
{
    begin(lesson, (text_list){ &lesson->scenario.path, 1 });
    lesson->policy = "";
    int has_scenario = take_file(lesson, &lesson->scenario, scenario ? scenario : "scenario.yaml",
                                 exercise->scenario, exercise_folder, err);
    int has_choices = scenario || has_scenario < 0 ? 0 : is_submitted("lesson.yaml", err);
    if (has_scenario < 0 || has_choices < 0 ||
        (has_choices && documents_read_file("lesson.yaml", read_lesson, lesson, err)))
        return -1;
    if (!has_scenario && !has_choices)
        return error_set(err,
                         "it has neither scenario.yaml nor lesson.yaml; put them at the top of the folder");
    lesson->usage = exercise->usage;
    if (exercise->usage.path && !exercise->usage.text)
        lesson->usage.path = path_in(&lesson->arena, exercise_folder, "usage.csv");
    lesson->settings = joined(&lesson->arena, exercise->settings, lesson->settings);
    lesson->until = lesson->until == NEVER ? exercise->until : lesson->until;
    return locate_policy(lesson, exercise, exercise_folder, !scenario, err);
}

void lesson_release(struct lesson *lesson)
{
    vec_release(lesson->claims);
    arena_release(&lesson->arena);
}

int lesson_copy(const struct lesson *lesson, const char *folder, struct error *err)
{
    static const char *const files[] = { "scenario.yaml", "usage.csv", "lesson.yaml" };
    if (mkdir(folder, 0777))
        return error_set(err, "%s: the folder cannot be made: %s; name a new one", folder, strerror(errno));
    struct arena arena = { 0 };
    int status = 0;
    for (size_t i = 0; i < ARRAY_LEN(files) && status == 0; i++) {
        const char *path = path_in(&arena, folder, files[i]);
        const char *text = embedded_text(path_in(&arena, lesson->folder, files[i]));
        if (!text)
            continue;
        FILE *file = whole_file_open(path, err);
        if (file)
            fputs(text, file);
        if (file && same(files[i], "lesson.yaml"))
            fprintf(file,
                    "# --check compares this copy with its original. To write your own lesson, delete this.\n"
                    "original: %s\n",
                    lesson->name);
        status = file ? whole_file_close(file, path, err) : -1;
    }
    arena_release(&arena);
    return status;
}

static struct trace *load_file(struct lesson_file file, const struct load_options *options, struct error *err)
{
    return file.text ? trace_load_bytes(file.path, file.text, strlen(file.text), options, err)
                     : trace_load_with(&file.path, 1, options, err);
}

static struct trace *load_scenario(const struct lesson *lesson, usec until, struct error *err)
{
    struct load_options options = { .until = until };
    if (!lesson->scenario.path)
        return trace_load_with(lesson->inputs.at, lesson->inputs.len, &options, err);
    struct trace *scenario = load_file(lesson->scenario, &options, err);
    if (!scenario || !lesson->usage.path)
        return scenario;
    struct trace *usage = load_file(lesson->usage, &options, err);
    struct trace *whole = NULL;
    if (usage) {
        copy_writes(scenario->writes.at, scenario->writes.len, &scenario->catalog, usage);
        notes_merge(&usage->reading_notes, &scenario->reading_notes);
        whole = trace_of_writes(usage, usage->writes.at, usage->writes.len, &options, err);
    }
    trace_destroy(usage);
    trace_destroy(scenario);
    return whole;
}

/* A policy file that a lesson names is looked for in the lesson's folder first. */
static struct policy *load_policy(const struct lesson *lesson, const struct variation *variation,
                                  struct trace *trace, struct arena *arena, struct error *err)
{
    struct text spec = { 0 };
    VEC(const char *) overrides = { 0 };
    const char *parts = variation->policy ? variation->policy : lesson->policy;
    text_format(&spec, "%s", variation->realistic ? "" : "ideal,");
    for (char *rest = arena_copy(arena, parts, strlen(parts)); rest;) {
        const char *part = strsep(&rest, ",");
        const char *beside = lesson->folder && !lesson->number ? path_in(arena, lesson->folder, part) : "";
        bool is_beside = *part && !policy_bundled_text(part) && access(beside, F_OK) == 0;
        text_format(&spec, "%s%s", is_beside ? beside : part, rest ? "," : "");
    }
    EACH (setting, lesson->settings)
        vec_push(overrides, *setting);
    EACH (setting, variation->overrides)
        vec_push(overrides, *setting);
    struct policy *policy =
        policy_load(text_string(&spec), overrides.at, overrides.len, variation->permissions, trace, err);
    vec_release(overrides);
    text_release(&spec);
    return policy;
}

static int check_size(size_t count, size_t most, const char *things, const char *advice, struct error *err)
{
    if (count <= most)
        return 0;
    return error_set(err,
                     "the scenario has %s %s, and a lesson can show at most %zu; %suse `podsim replay` and "
                     "`podsim explain`",
                     count_text((double)count).text, things, most, advice);
}

static int run_and_store(struct lesson_run *lesson_run, usec until, struct error *err)
{
    if (check_size(catalog_count(&lesson_run->trace->catalog, KIND_NODE), MOST_NODES_DRAWN, "nodes", "", err))
        return -1;
    lesson_run->run = policy_run(lesson_run->policy, lesson_run->trace,
                                 &(struct replay_options){ .seed = 1, .until = until }, err);
    if (!lesson_run->run ||
        check_size(lesson_run->run->node_costs.nodes, MOST_NODES_DRAWN, "nodes", "", err) ||
        check_size(lesson_run->run->pods.len, MOST_PODS_DRAWN, "pods", "end it sooner with --until, or ",
                   err))
        return -1;
    struct metrics metrics = metrics_of(lesson_run->run);
    struct run_heading heading = { lesson_run->policy_name, lesson_run->policy_name,
                                   lesson_run->policy->resolved, "", NULL };
    database_open(&lesson_run->database, NULL, ACCESS_WRITE, err);
    lesson_run->run_id = results_store(&lesson_run->database, lesson_run->run, &metrics, &heading, false,
                                       &(struct progress){ 0 });
    metrics_release(&metrics);
    return lesson_run->run_id ? 0 : -1;
}

int lesson_execute(const struct lesson *lesson, const struct variation *variation, struct lesson_run *out,
                   struct error *err)
{
    struct arena arena = { 0 };
    usec until = variation->until != NEVER ? variation->until : lesson->until;
    *out = (struct lesson_run){ .policy_name = variation->policy ? variation->policy : lesson->policy,
                                .trace = load_scenario(lesson, until, err) };
    if (out->trace)
        out->policy = load_policy(lesson, variation, out->trace, &arena, err);
    arena_release(&arena);
    if (!out->trace || !out->policy)
        return -1;
    if (variation->offline && policy_component(out->policy, &extender_component))
        return error_set(err, "the policy has an extender, and marking calls no server; leave it out");
    plugins_warn_of_unused(&out->policy, 1);
    return run_and_store(out, until, err) ? error_place(err, "%s", lesson->inputs.at[0]) : 0;
}

void lesson_run_release(struct lesson_run *lesson_run)
{
    database_close(&lesson_run->database);
    run_destroy(lesson_run->run);
    policy_destroy(lesson_run->policy);
    trace_destroy(lesson_run->trace);
}
