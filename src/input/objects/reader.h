/* reader.h - Kubernetes objects, audit events and batch jobs into writes
 *
 * An object is captured in the same way whether it came from a log, an inventory or a manifest.  It is
 * decoded at once, so that a mistake in it is reported with its file and line.
 * Every function here that gives an int returns 0, or -1 with the decoder's error set. */
#ifndef INPUT_OBJECTS_READER_H
#define INPUT_OBJECTS_READER_H

#include "base/text.h"
#include "decode/decode.h"
#include "input/objects/places.h"
#include "model/trace.h"

/* The writes and the extent of one file's events, which one server's clock has stamped. */
struct log_file {
    size_t first, end;
    usec from, to;
};

struct reader {
    struct trace *trace;
    struct decoder decoder;
    uint64_t position; /* objects so far, which orders manifests of equal time */
    size_t recognised; /* objects and events so far, kept or not */
    struct map seen;   /* what was kept of values, by their fingerprints */
    sym cluster;       /* the first that a cloud's export names */
    int64_t copies;    /* that podsim/count and CronJobs have asked for */
    usec cron_horizon; /* up to which CronJobs make Jobs, or NEVER */
    struct places places;
    VEC(struct log_file) files; /* the last is the file in hand */
};

static inline bool is_list_or_object(struct value value)
{
    return value_type(value) == VALUE_LIST || value_type(value) == VALUE_OBJECT;
}

void reader_note(struct reader *reader, enum note_id kind, const char *example, const char *text);

/* Fill in all that the object itself says.  The write already has its kind.  The caller sets the times and
 * the verb, and stores the write. */
int capture_object(struct reader *reader, struct write *write, struct value object);

/* The part of that which a pod's status patch can also give. */
void capture_pod_status(struct reader *reader, struct write *write, struct value pod);

/* The duration in an annotation, leaving *out alone if there is none. */
int capture_duration(struct reader *reader, struct value annotations, const char *key, usec *out);

bool annotation_is_kept(const char *key);

/* KIND_OTHER for a kind that a trace does not need. */
enum kind kind_of_object(struct value object, const char *kind);

/* An object from a manifest or an inventory. */
int read_manifest(struct reader *reader, struct value object, const char *implied_kind);

/* Refuse, or warn of, what a manifest's author cannot have meant. */
int check_manifest(struct reader *reader, const struct write *write, struct value object);

/* Add the deletion or the drain of a manifest's object, unless the time is NEVER. */
void add_later_write(struct reader *reader, const struct write *object, enum verb verb, usec time);

/* The Jobs of a manifest's CronJob, whose own write has its name and times. */
int read_cron_job(struct reader *reader, const struct write *cron_job, struct value object);

#endif
