/* decode.h - canonical JSON into the model's types
 *
 * Each distinct text is decoded once and kept in the catalog.  Decoding applies the defaults that the API
 * server and admission would, so a template or a manifest gives the same shape as the pod made from it.
 *
 * Errors are sticky: after the first, every function still returns something harmless, and the caller tests
 * `failed` once at the end. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/common_fields.h"
#include "model/catalog.h"

struct decoder {
    struct catalog *catalog;
    struct parser *parser;
    struct error *err;
    bool failed;
};

void decoder_init(struct decoder *decoder, struct catalog *catalog, struct error *err);
void decoder_release(struct decoder *decoder);

/* Whole things, from interned JSON.  Each call makes the values of the one before invalid. */

const struct pod_spec *decode_pod_spec(struct decoder *decoder, sym text);

/* What `struct object` points to for this kind; NULL for kinds that need nothing. */
const void *decode_body(struct decoder *decoder, enum kind kind, sym text);

/* A new version of an object. */
const struct object *decode_object(struct decoder *decoder, enum kind kind, struct object_name name,
                                   sym labels, sym body);

struct shape_parts {
    sym namespace, labels, spec;
    sym owner_selector; /* JSON, or empty */
    int32_t priority;
    bool never_preempts;
};
const struct shape *decode_shape(struct decoder *decoder, const struct shape_parts *parts);

/* Parse interned JSON; absent for the empty text. */
struct value decode_json(struct decoder *decoder, sym text);

/* Check a value of another parser against a schema, refusing unknown fields, and return its canonical form.
 * Absent if it fails or is absent itself. */
struct value decode_strictly(struct decoder *decoder, struct value value, const struct field *field);

/* Intern a tree as canonical JSON, taking the reference. */
sym decode_intern(struct decoder *decoder, json_t *tree);

/* Pieces, from values that have been through a schema. */

struct selector decode_selector(struct decoder *decoder, struct value value);
struct selector decode_label_map(struct decoder *decoder, struct value value);
struct node_selector decode_node_selector(struct decoder *decoder, struct value value);
struct node_affinity decode_node_affinity(struct decoder *decoder, struct value value);
const struct node_rules *decode_node_rules(struct decoder *decoder, struct value spec);
const struct requests *decode_requests(struct decoder *decoder, struct value spec);
void decode_limits(struct decoder *decoder, struct value spec, int64_t limits[2]);

/* All but its matcher. */
struct spread_rule decode_spread_rule(struct decoder *decoder, struct value value);

/* Scalars.  `path` is followed from `from`, and names the field in messages. */

sym decode_symbol(struct decoder *decoder, struct value from, const char *path);
int32_t decode_integer(struct decoder *decoder, struct value from, const char *path, int32_t fallback,
                       int32_t least, int32_t most);
usec decode_seconds(struct decoder *decoder, struct value from, const char *path, usec fallback);
uint32_t decode_resource(struct decoder *decoder, const char *name);
int64_t decode_quantity(struct decoder *decoder, const char *resource, const char *text); /* thousandths */

/* The position of the text among `choices`, which spaces separate.  A `fallback` of -1 makes the field
 * required. */
int decode_choice(struct decoder *decoder, struct value from, const char *path, const char *choices,
                  int fallback);

/* A number of pods, or a percentage. */
struct int_or_percent decode_int_or_percent(struct decoder *decoder, struct value from, const char *key,
                                            struct int_or_percent fallback);

enum taint_effect decode_effect(struct decoder *decoder, struct value from, bool required);

/* Record an error unless there is one already.  `culprit` is the text by which to find its line. */
PRINTF_LIKE(3) void decode_fail(struct decoder *decoder, const char *culprit, const char *format, ...);

/* For the decoders themselves: the keys under which the catalog remembers their results. */
enum memo {
    MEMO_POD_SPEC = KINDS,
    MEMO_REQUESTS,
    MEMO_NODE_RULES,
    MEMO_SHAPE,
    MEMO_CANONICAL,
    MEMO_LABELS,
    MEMO_GUESSED_SELECTOR,
    MEMO_WITH_GPUS
};

#endif
