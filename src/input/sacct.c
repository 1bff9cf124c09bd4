/* sacct.c - Slurm's accounting, as `sacct -P` prints it or a spreadsheet saves that
 *
 * A job becomes a pod for each of its nodes, with an equal share of what the whole was given. */
#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <time.h>

#include "input/bounds.h"
#include "input/csv.h"
#include "input/job_log.h"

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
    { "NodeList", NULL, false },
    { 0 },
};

#define WANTED                                                                                               \
    "sacct -P -a -X -o JobID,Submit,Start,End,Timelimit,State,Partition,NNodes,NCPUS,AllocTRES,NodeList"

struct accounting {
    struct reader *reader;
    struct job_log *log;
};

typedef VEC(sym) names;

bool starts_sacct(const char *text, size_t size)
{
    return csv_columns_named(text, size, columns) >= 3;
}

static bool is_unknown(const char *cell)
{
    static const char *const words[] = { "", "Unknown", "None", "UNLIMITED", "Partition_Limit", "INVALID" };
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

/* Local time, taken as if it were UTC, since only differences matter; or seconds from 1970. */
static int read_time(const struct csv_row *row, size_t column, usec *time, struct error *err)
{
    static const char *const forms[] = { "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M:%S",
                                         "%d.%m.%Y %H:%M:%S" };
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
        if (rest && !*rest && *time > 0 && *time < LONGEST)
            return 0;
    }
    return error_set(err,
                     "%s is \"%.60s\", which lacks the seconds or leaves the order of day and month open; "
                     "write it as sacct does: 2026-01-31T12:00:00",
                     columns[column].name, cell);
}

/* [DAYS-]HH:MM:SS or MM:SS, or else the raw column, which counts `raw_unit`s. */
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
    double days = strchr(cell, '-') ? strtod(cell, &end) : 0;
    const char *rest = strchr(cell, '-') ? end + (*end == '-') : cell;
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

/* A number with a binary suffix, as in 16G; `rest` is what follows it. */
static double scaled(const char *text, double plain_unit, const char **rest)
{
    static const char suffixes[] = "KMGTP";
    char *end;
    double number = strtod(text, &end);
    const char *suffix = end > text && *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    *rest = end + (suffix != NULL);
    return number * (suffix ? pow(1024, (double)(suffix - suffixes + 1)) : plain_unit);
}

/* From a list such as cpu=4,mem=16G,gres/gpu=2,gres/gpu:a100=2, in which typed entries repeat the plain one.
 */
static double resource_in(const char *list, const char *name, double plain_unit)
{
    double typed = 0;
    size_t size = strlen(name);
    for (const char *entry = list, *rest; *entry;
         entry += strcspn(entry, ","), entry += strspn(entry, ", ")) {
        const char *value = entry + strcspn(entry, "=,");
        if (*value != '=' || strncasecmp(entry, name, size) != 0)
            continue;
        if (value == entry + size)
            return scaled(value + 1, plain_unit, &rest);
        typed += entry[size] == ':' ? scaled(value + 1, plain_unit, &rest) : 0;
    }
    return typed;
}

static double resource_of(const struct csv_row *row, const char *name, double plain_unit)
{
    return resource_in(row->cells[*row->cells[ALLOCATED] ? ALLOCATED : REQUESTED], name, plain_unit);
}

/* sacct abbreviates a large count, as in 2K. */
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
    if (read_count(row, NODES, "node", &nodes, err) || read_count(row, CPUS, "cpu", &cpus, err))
        return -1;
    nodes = nodes >= 1 ? round(nodes) : fmax(1, (double)job->nodes.len);
    double memory = resource_of(row, "mem", mebibyte);
    const char *per = "";
    if (memory == 0)
        memory = scaled(row->cells[MEMORY], mebibyte, &per);
    if (*per && !is_one_of(per, "c n C N ?"))
        return error_set(err, "ReqMem is \"%.60s\"; write it as sacct does, such as 16G or 4000Mc",
                         row->cells[MEMORY]);
    memory *= tolower((unsigned char)*per) == 'c' ? cpus : tolower((unsigned char)*per) == 'n' ? nodes : 1;
    const double totals[JOB_NEEDS] = { cpus * 1000, memory, resource_of(row, "gres/gpu", 1) };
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

/* One name of a list such as gpu[01-03,07],cpu9, from the point where `done` has got to; false if it is
 * malformed or too long. */
static bool expand_name(struct symbols *symbols, const char *rest, struct text *done, names *all)
{
    size_t plain = strcspn(rest, "[,");
    size_t before = done->len;
    text_append(done, rest, plain);
    bool sound = all->len < MOST_MADE_NODES && done->len < 256 && !strpbrk(done->at, "= ");
    const char *close = rest[plain] == '[' ? strchr(rest + plain, ']') : NULL;
    if (sound && !close)
        vec_push(*all, symbols_intern_bytes(symbols, done->at, done->len));
    for (const char *range = rest + plain + 1; sound && close && range < close;) {
        char *end;
        unsigned long first = strtoul(range, &end, 10);
        int width = (int)MIN(end - range, 20);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        sound = width > 0 && first <= last && last < UINT32_MAX && (*end == ',' || end == close);
        for (unsigned long number = first; sound && number <= last; number++) {
            done->len = before + plain;
            text_format(done, "%0*lu", width, number);
            sound = expand_name(symbols, close + 1, done, all);
        }
        range = end + 1;
    }
    done->len = before;
    return sound && close != rest + plain + 1;
}

static void read_node_list(struct catalog *catalog, const char *list, struct logged_job *job)
{
    names all = { 0 };
    struct text name = { 0 };
    bool sound = true;
    for (size_t depth = 0, at = 0; sound && list[at]; at++) {
        if (at == 0 || (list[at - 1] == ',' && depth == 0))
            sound = expand_name(&catalog->symbols, list + at, &name, &all);
        depth = list[at] == '[' || (depth && list[at] != ']');
    }
    all.len *= sound;
    arena_keep(&catalog->arena, job->nodes, all);
    text_release(&name);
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

static int read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = ((struct accounting *)context)->reader;
    struct catalog *catalog = &reader->trace->catalog;
    const char *id = row->cells[ID];
    struct logged_job job = { .dated = true };
    usec ended;
    reader->recognised++;
    if (!row->present[ELAPSED] && !row->present[ELAPSED_RAW] && !(row->present[START] && row->present[END]))
        return error_set(err, "the table has no Elapsed, nor Start and End; export it with `" WANTED "`");
    if (!row->present[CPUS] && !row->present[REQUESTED] && !row->present[ALLOCATED])
        return error_set(err, "the table has no NCPUS, AllocTRES or ReqTRES; export it with `" WANTED "`");
    if (strchr(id, '.')) {
        reader_note(reader, NOTE_SKIPPED, id, "steps within jobs");
        return 0;
    }
    if (read_time(row, SUBMIT, &job.submitted, err) || read_time(row, START, &job.started, err) ||
        read_time(row, END, &ended, err) || read_duration(row, ELAPSED, SECOND, &job.run_time, err) ||
        read_duration(row, LIMIT, MINUTE, &job.estimate, err))
        return -1;
    if (job.run_time == NEVER && job.started != NEVER && ended != NEVER)
        job.run_time = MAX(0, ended - job.started);
    if (job.submitted == NEVER || job.run_time == NEVER || (row->present[START] && job.started == NEVER) ||
        strcasecmp(row->cells[NODE_LIST], "None assigned") == 0 ||
        strcasecmp(row->cells[STATE], "PENDING") == 0) {
        reader_note(reader, NOTE_WARNING, id,
                    "jobs have no run time, as they never started or had not ended, and are left out");
        return 0;
    }
    read_node_list(catalog, row->cells[NODE_LIST], &job);
    if (read_needs(row, &job, err))
        return -1;
    if (strcasecmp(row->cells[STATE], "RUNNING") == 0)
        reader_note(reader, NOTE_GUESS, id,
                    "jobs were still running, and end after the time that had elapsed");
    job.name = job_name(catalog, id);
    job.queue = catalog_intern(catalog, row->cells[PARTITION]);
    job.started = MAX(job.started, job.submitted); /* clocks go back in autumn */
    vec_push(((struct accounting *)context)->log->jobs, job);
    return 0;
}

int read_sacct(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size)
{
    return csv_read(name, text, size, columns, read_row, &(struct accounting){ reader, log },
                    reader->decoder.err);
}
