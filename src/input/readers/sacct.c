/* sacct.c - reads Slurm's job accounting, as printed by `sacct -P` or saved again by a spreadsheet
 *
 * A job gets one pod for each of its nodes.  The pods have equal shares of the job's resources. */
#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <time.h>

#include "format/bounds.h"
#include "format/csv.h"
#include "format/host_list.h"
#include "input/readers/job_log.h"

enum {
    ID,
    SUBMIT,
    START,
    END,
    ELAPSED,
    ELAPSED_RAW,
    LIMIT,
    LIMIT_RAW,
    STATE,
    PARTITION,
    NODES,
    CPUS,
    MEMORY,
    REQUESTED,
    ALLOCATED,
    GRES,
    NODE_LIST
};

static const struct csv_column columns[] = {
    { "JobID", "JobIDRaw", true },
    { "Submit", NULL, true },
    { "Start", NULL, false },
    { "End", NULL, false },
    { "Elapsed", NULL, false },
    { "ElapsedRaw", NULL, false },
    { "Timelimit", NULL, false },
    { "TimelimitRaw", NULL, false },
    { "State", NULL, false },
    { "Partition", NULL, false },
    { "NNodes", "AllocNodes ReqNodes", false },
    { "NCPUS", "AllocCPUS ReqCPUS", false },
    { "ReqMem", NULL, false },
    { "ReqTRES", NULL, false },
    { "AllocTRES", NULL, false },
    { "AllocGRES", "ReqGRES", false },
    { "NodeList", NULL, false },
    { 0 },
};

#define SACCT_COMMAND                                                                                        \
    "sacct -P -a -X -o JobID,Submit,Start,End,Timelimit,State,Partition,NNodes,NCPUS,AllocTRES,NodeList"

struct accounting {
    struct reader *reader;
    struct job_log *log;
    size_t jobs, steps;
};

/* Without -P, sacct pads or truncates its cells to a fixed width, and prints dashes under the header. */
static bool is_fixed_width(const char *text)
{
    const char *rule = text + strcspn(text, "\n");
    return starts_with(rule, "\n-----") && memmem(text, (size_t)(rule - text), "JobID ", strlen("JobID "));
}

bool starts_sacct(const char *text, size_t size)
{
    return is_fixed_width(text) || csv_columns_named(text, size, columns) >= 3;
}

static bool is_unknown(const char *cell)
{
    static const char *const words[] = { "", "Unknown", "None", "UNLIMITED", "Partition_Limit", "INVALID" };
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

/* Read a date and time, or seconds since 1970.  Local time is read as UTC, because only the differences
 * between times matter. */
static int read_time(const struct csv_row *row, size_t column, usec *time, struct error *err)
{
    static const char *const forms[] = { "%Y-%m-%dT%T", "%Y-%m-%d %T",  "%Y/%m/%d %T",
                                         "%Y/%m/%d-%T", "%d.%m.%Y %T",  "%d %b %Y %T",
                                         "%d-%b-%Y %T", "%b %d, %Y %T", "%a %b %d %T %Y" };
    const char *cell = row->cells[column];
    int64_t whole;
    *time = NEVER;
    if (is_unknown(cell) || timestamp_parse(cell, time))
        return 0;
    if (parse_integer(cell, &whole) && whole > 100000000 && whole < LONGEST / SECOND) {
        *time = whole * SECOND;
        return 0;
    }
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        struct tm civil = { 0 };
        const char *rest = strptime(cell, forms[i], &civil);
        *time = timegm(&civil) * SECOND;
        if (rest && *rest == '.') /* data frame libraries add ".000" to whole seconds */
            rest += 1 + strspn(rest + 1, "0");
        if (rest && !*rest && *time > 0 && *time < LONGEST)
            return 0;
    }
    return error_set(err,
                     "%s is \"%.60s\", but a time must have seconds and an unambiguous day and month; write "
                     "it as sacct does, such as 2026-01-31T12:00:00",
                     columns[column].name, cell);
}

/* Read [DAYS-]HH:MM:SS or MM:SS.  If the table lacks `column`, read the next column, which is its Raw form
 * and counts in `raw_unit`. */
static int read_duration(const struct csv_row *row, size_t column, usec raw_unit, usec *duration,
                         struct error *err)
{
    bool raw = !row->present[column];
    const char *cell = row->cells[column + raw];
    double total = 0;
    size_t colons = 0;
    *duration = NEVER;
    if (is_unknown(cell))
        return 0;
    char *end;
    bool has_days = strchr(cell, '-');
    double days = has_days ? strtod(cell, &end) : 0;
    const char *rest = has_days ? end + (*end == '-') : cell;
    for (; isdigit((unsigned char)*rest); rest = end + (*end == ':'), colons += *end == ':')
        total = 60 * total + strtod(rest, &end);
    total = raw ? total * seconds(raw_unit) : total + days * seconds(24 * HOUR);
    bool well_formed = raw ? colons == 0 : colons == 2 || (colons == 1 && days == 0);
    if (*rest || !well_formed || !(days >= 0 && total >= 0 && total <= seconds(LONGEST)))
        return error_set(err, "%s is \"%.60s\"; write it as sacct does, such as %s",
                         columns[column + raw].name, cell, raw ? "90" : "1-12:30:00");
    *duration = llround(total * (double)SECOND);
    return 0;
}

/* Parse a number with an optional binary suffix, such as 16G.  A number without a suffix is multiplied by
 * `plain_unit`.  Set *rest to the text that follows. */
static double scaled(const char *text, double plain_unit, const char **rest)
{
    static const char suffixes[] = "KMGTP";
    char *end;
    double number = strtod(text, &end);
    const char *suffix = end > text && *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    *rest = end + (suffix != NULL);
    return number * (suffix ? pow(1024, (double)(suffix - suffixes + 1)) : plain_unit);
}

/* Return the amount of one resource in a list such as cpu=4,mem=16G,gres/gpu=2,gres/gpu:a100=2.  Typed
 * entries, such as gres/gpu:a100, repeat the untyped entry, so they are summed only if that is missing.
 * Return NAN if the amount is not a number. */
static double resource_in(const char *list, const char *name, double plain_unit)
{
    double typed = 0;
    size_t size = strlen(name);
    for (const char *entry = list, *rest; *entry;
         entry += strcspn(entry, ","), entry += strspn(entry, ", ")) {
        const char *value = entry + strcspn(entry, "=,");
        if (*value != '=')
            return NAN;
        if (strncasecmp(entry, name, size) != 0 || !strchr("=:", entry[size]))
            continue;
        double amount = scaled(value + 1, plain_unit, &rest);
        amount = rest > value + 1 && strchr(",", *rest) ? amount : NAN;
        if (value == entry + size)
            return amount;
        typed += amount;
    }
    return typed;
}

static size_t resource_column(const struct csv_row *row)
{
    return *row->cells[ALLOCATED] ? ALLOCATED : REQUESTED;
}

static double resource_of(const struct csv_row *row, const char *name, double plain_unit)
{
    return resource_in(row->cells[resource_column(row)], name, plain_unit);
}

/* Read a count from the TRES list, or else from `column`.  sacct abbreviates a large count, such as 2K. */
static int read_count(const struct csv_row *row, size_t column, const char *resource, double *count,
                      struct error *err)
{
    const char *rest;
    *count = resource_of(row, resource, 1);
    if (*count > 0 || !*row->cells[column])
        return 0;
    *count = scaled(row->cells[column], 1, &rest);
    return !*rest && rest[-1] == 'K' ? 0 : csv_number(row, column, count, err);
}

static int read_needs(const struct csv_row *row, struct logged_job *job, struct error *err)
{
    const double mebibyte = 1 << 20;
    double nodes;
    double cpus;
    double memory = resource_of(row, "mem", mebibyte);
    double gpus = resource_of(row, "gres/gpu", 1);
    if (isnan(memory + gpus + resource_of(row, "cpu", 1) + resource_of(row, "node", 1)))
        return error_set(err, "%s is \"%.60s\"; write it as sacct does, such as cpu=4,mem=16G,node=1",
                         columns[resource_column(row)].name, row->cells[resource_column(row)]);
    if (read_count(row, NODES, "node", &nodes, err) || read_count(row, CPUS, "cpu", &cpus, err))
        return -1;
    nodes = nodes >= 1 ? round(nodes) : fmax(1, (double)job->nodes.len);
    const char *per = "";
    if (memory == 0)
        memory = scaled(row->cells[MEMORY], mebibyte, &per);
    if (*per && !is_one_of(per, "c n C N ?"))
        return error_set(err, "ReqMem is \"%.60s\"; write it as sacct does, such as 16G or 4000Mc",
                         row->cells[MEMORY]);
    memory *= tolower((unsigned char)*per) == 'c' ? cpus : tolower((unsigned char)*per) == 'n' ? nodes : 1;
    const double totals[JOB_NEEDS] = { cpus * 1000, memory, gpus };
    for (enum job_need need = 0; need < JOB_NEEDS; need++) {
        if (!(nodes <= MOST_REPLICAS && totals[need] >= 0 &&
              totals[need] / nodes * 1000 <= (double)LARGEST_QUANTITY))
            return error_set(err, "the job's nodes, CPUs, memory or GPUs are out of range; check its row");
        job->needs[need] =
            llround(need == NEED_GPU ? ceil(totals[need] / nodes) : floor(totals[need] / nodes));
    }
    job->pods = llround(nodes);
    return 0;
}

static sym job_name(struct catalog *catalog, const char *id)
{
    struct text name = { 0 };
    text_format(&name, "job-%.60s", id);
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum((unsigned char)name.at[i]))
            name.at[i] = '-';
    sym symbol = catalog_intern(catalog, name.at);
    text_release(&name);
    return symbol;
}

static int check_columns(const struct csv_row *row, struct error *err)
{
    if (!row->present[ELAPSED] && !row->present[ELAPSED_RAW] && !(row->present[START] && row->present[END]))
        return error_set(
            err,
            "the table has no Elapsed column, nor both Start and End; export it with `" SACCT_COMMAND "`");
    if (!row->present[CPUS] && !row->present[REQUESTED] && !row->present[ALLOCATED])
        return error_set(err,
                         "the table has no NCPUS, AllocTRES or ReqTRES; export it with `" SACCT_COMMAND "`");
    if (!*row->cells[ID] || (!*row->cells[SUBMIT] && !strchr(row->cells[ID], '.')))
        return error_set(err, "%s is empty; fill it in, or delete the row",
                         columns[*row->cells[ID] ? SUBMIT : ID].name);
    return 0;
}

static int read_times(const struct csv_row *row, struct logged_job *job, struct error *err)
{
    usec ended;
    if (read_time(row, SUBMIT, &job->submitted, err) || read_time(row, START, &job->started, err) ||
        read_time(row, END, &ended, err) || read_duration(row, ELAPSED, SECOND, &job->run_time, err) ||
        read_duration(row, LIMIT, MINUTE, &job->estimate, err))
        return -1;
    if (job->run_time == NEVER && job->started != NEVER && ended != NEVER)
        job->run_time = MAX(0, ended - job->started);
    return 0;
}

/* Older Slurm releases give a start time to a job that was cancelled while queued.  Such a job has no elapsed
 * time and no allocated resources. */
static bool has_run(const struct csv_row *row, const struct logged_job *job)
{
    bool unallocated = job->run_time == 0 && row->present[ALLOCATED] && !*row->cells[ALLOCATED];
    return job->submitted != NEVER && job->run_time != NEVER && !unallocated &&
           (!row->present[START] || job->started != NEVER) &&
           strcasecmp(row->cells[NODE_LIST], "None assigned") != 0 &&
           strcasecmp(row->cells[STATE], "PENDING") != 0;
}

static int read_nodes(struct accounting *accounting, const char *list, struct logged_job *job,
                      struct error *err)
{
    struct catalog *catalog = &accounting->reader->trace->catalog;
    index_vec names = { 0 };
    if (accounting->log->listed_hosts > MOST_LISTED_HOSTS) {
        reader_note(accounting->reader, NOTE_WARNING, "",
                    "jobs' NodeLists are ignored, because together the lists name too many nodes; add Node "
                    "manifests to the input, or export a shorter period");
        return 0;
    }
    bool valid = is_unknown(list) || host_list_expand(&catalog->symbols, list, &names);
    accounting->log->listed_hosts += names.len;
    arena_keep(&catalog->arena, job->nodes, names);
    return valid ? 0
                 : error_set(err,
                             "NodeList is \"%.60s\"; write it as sacct does, such as gpu[01-03],cpu9, with "
                             "at most %d nodes",
                             list, MOST_MADE_NODES);
}

static void add_job_notes(struct reader *reader, const struct csv_row *row, const struct logged_job *job)
{
    const char *id = row->cells[ID];
    if (strcasecmp(row->cells[STATE], "RUNNING") == 0)
        reader_note(reader, NOTE_GUESS, id,
                    "jobs were still running at the export, so their elapsed time is taken as their run "
                    "time; export again after they end");
    if (job->started < job->submitted)
        reader_note(reader, NOTE_GUESS, id,
                    "jobs start before they are submitted, so podsim takes their wait as 0; if the clocks "
                    "went back, export with TZ=UTC");
    if (strchr(id, '+'))
        reader_note(reader, NOTE_WARNING, id,
                    "components of heterogeneous jobs are treated as separate gangs, so they may start at "
                    "different times");
    if (!job->needs[NEED_GPU] && strcasestr(row->cells[GRES], "gpu"))
        reader_note(
            reader, NOTE_WARNING, id,
            "jobs have GPUs only in a GRES column, which podsim ignores; add AllocTRES to the export");
    if (!job->needs[NEED_CPU])
        reader_note(
            reader, NOTE_WARNING, id,
            "jobs have no number of CPUs, so their pods request none; add NCPUS or AllocTRES to the export");
}

static int read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct accounting *accounting = context;
    struct reader *reader = accounting->reader;
    struct catalog *catalog = &reader->trace->catalog;
    const char *id = row->cells[ID];
    struct logged_job job = { .dated = true };
    reader->recognised++;
    if (check_columns(row, err))
        return -1;
    if (strchr(id, '.')) {
        accounting->steps++;
        return 0;
    }
    accounting->jobs++;
    if (read_times(row, &job, err))
        return -1;
    if (!has_run(row, &job)) {
        reader_note(reader, NOTE_WARNING, id,
                    "jobs never started or had not ended, so they have no run time and are left out");
        return 0;
    }
    if (read_nodes(accounting, row->cells[NODE_LIST], &job, err) || read_needs(row, &job, err))
        return -1;
    add_job_notes(reader, row, &job);
    job.name = job_name(catalog, id);
    job.queue = catalog_intern(catalog, row->cells[PARTITION]);
    job.started = MAX(job.started, job.submitted);
    vec_push(accounting->log->jobs, job);
    return 0;
}

int read_sacct(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size)
{
    struct accounting accounting = { .reader = reader, .log = log };
    struct error *err = reader->decoder.err;
    if (is_fixed_width(text))
        return error_set(
            err,
            "%s:1: sacct was run without -P, so its cells may be truncated; export with `" SACCT_COMMAND "`",
            name);
    if (csv_read(name, text, size, columns, read_row, &accounting, err))
        return -1;
    if (accounting.steps && !accounting.jobs)
        return error_set(err,
                         "%s: every JobID has a full stop, so every row looks like a job step; save the IDs "
                         "as text, exactly as sacct wrote them",
                         name);
    notes_add(&reader->trace->reading_notes, NOTE_SKIPPED, (int64_t)accounting.steps, "",
              "job steps, whose resources are counted in their jobs");
    return 0;
}
