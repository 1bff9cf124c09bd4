/* reader.h - the state that all readers share, and the functions that turn Kubernetes objects into writes
 *
 * To capture an object is to copy the fields that podsim keeps into a write.  This works in the same way for
 * logs, snapshots and manifests.  The object is decoded at once, so that a mistake in it is reported with its
 * file and line.
 *
 * Every function here that returns an int returns 0, or -1 with the decoder's error set. */
#ifndef INPUT_OBJECTS_READER_H
#define INPUT_OBJECTS_READER_H

#include "base/text.h"
#include "decode/decode.h"
#include "input/objects/applying.h"
#include "input/objects/operators/custom_object_list.h"
#include "input/objects/places.h"
#include "input/objects/unknown_kinds.h"
#include "model/trace.h"

/* Whether a file is the output of `kubectl cluster-info dump`, and of which namespaces. */
enum dump_scope { NOT_A_DUMP, DUMP_OF_SOME, DUMP_OF_ALL };

/* One input file.  All its events are assumed to be timed by one API server's clock. */
struct log_file {
    size_t first, end; /* its range in the trace's writes */
    usec from, to;     /* its earliest and latest event; `from` is NEVER if it has none */
    enum dump_scope dump;
    bool is_in_bundle; /* a tool wrote it, and it may hold data that is not an object */
};

struct reader {
    struct trace *trace;
    struct decoder decoder;
    uint64_t position; /* the last id given to a manifest's write; ids order writes of equal time */
    size_t recognised; /* objects and events read so far, including skipped ones */
    struct map seen;   /* cache: a value's fingerprint to the symbol of its kept JSON */
    sym cluster;       /* the first cluster that a cloud's log export names */
    int64_t copies;    /* objects that podsim/count has asked for so far */
    /* The field by which a page of an export points to another, or NULL, and whether some page points to
     * none. */
    const char *next_page;
    bool has_last_page;
    int bundle_depth; /* how many of the folders and archives around the current file are bundles */
    struct places places;
    struct applying applying;
    unknown_objects unknown;
    struct custom_objects custom;
    struct metric_store *metrics; /* the samples read so far, or NULL: see input/prometheus */
    const struct series_selector *series_selector;
    VEC(struct log_file) files; /* the last entry is the file that is being read */
};

#define UNNEEDED_WRITES_NOTE "writes to kinds that podsim does not need"

void reader_note(struct reader *reader, enum note_id kind, const char *example, const char *text);

/* Fill in the write from the object.  The caller sets the write's kind beforehand.  The caller also sets the
 * times and the verb, and stores the write. */
int capture_object(struct reader *reader, struct write *write, struct value object);

/* Fill in only the pod's status.  `pod` may be a whole pod or a status patch. */
void capture_pod_status(struct reader *reader, struct write *write, struct value pod);

/* Parse the annotation `key` as a duration.  If the annotation is absent, leave *out unchanged. */
int capture_duration(struct reader *reader, struct value annotations, const char *key, usec *out);

/* The RFC 3339 time at `path`, or NEVER. */
usec time_at(struct value from, const char *path);

bool annotation_is_kept(const char *key);

/* The latest of `latest` and the times in the object's status.conditions. */
usec latest_condition(struct value object, usec latest);

/* Return KIND_OTHER for a kind that podsim does not read. */
enum kind kind_of_object(struct value object, const char *kind);

/* Add the writes for an object from a manifest or a snapshot.  `implied_kind` is used if the object has no
 * kind, as in the items of a NodeList. */
int read_manifest(struct reader *reader, struct value object, const char *implied_kind);

/* Reject or warn of likely mistakes in a manifest. */
int check_manifest(struct reader *reader, const struct write *write, struct value object);

/* Add a write that deletes or drains a manifest's object at `time`.  Do nothing if `time` is NEVER. */
void add_later_write(struct reader *reader, const struct write *object, enum verb verb, usec time);

/* The body of an object whose kind has the flag KIND_EMBEDS_ANNOTATIONS. */
sym keep_with_annotations(struct reader *reader, struct value object, const struct field *fields);

#endif
