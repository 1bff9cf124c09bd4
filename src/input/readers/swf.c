/* swf.c - reads the Standard Workload Format: each line is a job of 18 numbers, and -1 means unknown */
#include <math.h>
#include <strings.h>

#include "input/readers/job_log.h"

#define BLANKS " \t"
#define ENDS "\r\n"

/* Submit times should count from the log's start, but some converters write seconds since 1970.  No log spans
 * the twenty years up to this time, in 1990. */
#define EARLIEST_DATE 631152000

/* The positions of the fields that podsim uses, counted from 0. */
enum {
    ID,
    SUBMITTED,
    WAIT,
    RUN_TIME,
    ALLOCATED,
    REQUESTED = 7,
    LIMIT,
    MEMORY,
    STATUS,
    QUEUE = 14,
    PRECEDING_JOB = 16,
    SWF_FIELDS = 18
};

static const char *after_blanks(const char *line)
{
    line += starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
    return line + strspn(line, BLANKS);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, ENDS);
    line += *line == '\r';
    return line + (*line == '\n');
}

/* Parse the numbers at the start of the line, at most SWF_FIELDS, and return how many there are. */
static size_t parse_fields(const char *line, double fields[SWF_FIELDS])
{
    size_t count = 0;
    for (char *end; count < SWF_FIELDS && !strchr(ENDS, *(line = after_blanks(line))); line = end, count++) {
        fields[count] = strtod(line, &end);
        if (end == line || end > line + strspn(line, "0123456789+-.eE") || !strchr(BLANKS ENDS, *end))
            break;
    }
    return count;
}

bool starts_swf(const char *text, size_t size)
{
    double fields[SWF_FIELDS];
    const char *line = text;
    bool has_header = false;
    for (; *line && strchr(";" ENDS, *after_blanks(line)); line = next_line(line))
        has_header |= *after_blanks(line) == ';';
    return line <= text + size && parse_fields(line, fields) >= (has_header ? 2 : SWF_FIELDS);
}

static void read_header(const char *comment, const char *key, int64_t *number)
{
    comment += 1 + strspn(comment + 1, BLANKS);
    int64_t stated =
        strncasecmp(comment, key, strlen(key)) == 0 ? strtoll(comment + strlen(key), NULL, 10) : 0;
    *number = MAX(*number, MIN(stated, MOST_REPLICAS));
}

static usec duration_of(double field)
{
    return field < 0 ? NEVER : llround(field * (double)SECOND);
}

/* Return the note that says why the job is skipped, or NULL if the job can be replayed. */
static const char *skip_reason(const double fields[SWF_FIELDS])
{
    if (fields[STATUS] >= 2 && fields[STATUS] <= 4)
        return "partial runs of jobs that also have a line for the whole job";
    if (fields[ALLOCATED] < 1 && fields[REQUESTED] < 1)
        return "jobs without a number of processors";
    return fields[SUBMITTED] < 0 || fields[RUN_TIME] < 0 ? "jobs without a submit time or a run time" : NULL;
}

static int read_job(struct reader *reader, struct job_log *log, const double fields[SWF_FIELDS])
{
    struct symbols *symbols = &reader->trace->catalog.symbols;
    double processors = fields[ALLOCATED] >= 1 ? fields[ALLOCATED] : fields[REQUESTED];
    if (fmax(fmax(fields[SUBMITTED], fields[WAIT]), fields[RUN_TIME]) > seconds(LONGEST) ||
        processors > MOST_REPLICAS)
        return error_set(reader->decoder.err,
                         "a time is over 100 years, or the job has over %d processors; check "
                         "the order of the fields",
                         MOST_REPLICAS);
    reader->recognised++;
    struct logged_job job = { .name = symbols_format(symbols, "job-%.0f", fmin(fabs(fields[ID]), 1e18)) };
    const char *name = symbols_text(symbols, job.name);
    if (skip_reason(fields)) {
        reader_note(reader, NOTE_SKIPPED, name, skip_reason(fields));
        return 0;
    }
    job.queue = fields[QUEUE] < 0 ? 0 : symbols_format(symbols, "queue-%.0f", fmin(fields[QUEUE], 1e18));
    job.submitted = duration_of(fields[SUBMITTED]);
    job.dated = fields[SUBMITTED] >= EARLIEST_DATE;
    job.started = fields[WAIT] < 0 ? NEVER : job.submitted + duration_of(fields[WAIT]);
    job.run_time = duration_of(fields[RUN_TIME]);
    job.estimate =
        fields[LIMIT] > 0 && fields[LIMIT] <= seconds(LONGEST) ? duration_of(fields[LIMIT]) : NEVER;
    job.by_processor = true;
    job.pods = llround(processors);
    job.needs[NEED_CPU] = 1000;
    vec_push(log->jobs, job);
    if (fields[MEMORY] > 0)
        reader_note(reader, NOTE_WARNING, name,
                    "jobs ask for memory, which podsim ignores because SWF does not record how much memory "
                    "the nodes have");
    if (fields[PRECEDING_JOB] > 0)
        reader_note(reader, NOTE_WARNING, name,
                    "jobs depend on a preceding job, which podsim does not model; they are submitted at "
                    "their recorded times");
    return 0;
}

int read_swf(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size)
{
    struct error *err = reader->decoder.err;
    size_t number = 1;
    if (memchr(text, '\0', size))
        return error_set(
            err, "%s: the file has NUL bytes, so it is not UTF-8 text; convert it, or copy it again", name);
    for (const char *line = text; *line; line = next_line(line), number++) {
        const char *start = after_blanks(line);
        double fields[SWF_FIELDS];
        if (*start == ';') {
            read_header(start, "MaxProcs:", &log->processors);
            read_header(start, "MaxNodes:", &log->nodes);
        }
        if (strchr(";" ENDS, *start))
            continue;
        size_t count = parse_fields(start, fields);
        if (count < SWF_FIELDS)
            return error_set(err,
                             "%s:%zu: field %zu is missing or is not a number; write %d numbers for each "
                             "job, with -1 for an unknown value",
                             name, number, count + 1, SWF_FIELDS);
        if (read_job(reader, log, fields))
            return error_place(err, "%s:%zu", name, number);
    }
    log->processors = log->processors ? log->processors : log->nodes;
    return 0;
}
