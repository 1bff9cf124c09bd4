/* decode.h - decode canonical JSON into the model's types
 *
 * Each distinct text is decoded once, and the result is kept in the catalog.  Decoding applies the defaults
 * that the API server and admission would apply.  A template or a manifest therefore gives the same shape as
 * a pod created from it.
 *
 * The decoder keeps the first error.  After an error, every function still returns a harmless value, so the
 * caller tests `failed` only once, at the end. */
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

/* The next functions decode interned JSON.  Each call invalidates every `struct value` that the decoder
 * returned earlier. */

const struct pod_spec *decode_pod_spec(struct decoder *decoder, sym text);

/* Return the `decoded` member for an object of this kind, or NULL if the kind has no decode function. */
const void *decode_body(struct decoder *decoder, enum kind kind, sym text);

/* Create a new version of an object. */
const struct object *decode_object(struct decoder *decoder, enum kind kind, struct object_name name,
                                   sym labels, sym body);

struct shape_parts {
    sym namespace, labels, spec;
    sym owner_selector; /* JSON, or empty */
    int32_t priority;
    bool never_preempts;
};
const struct shape *decode_shape(struct decoder *decoder, const struct shape_parts *parts);

/* Parse interned JSON.  The empty text gives an absent value. */
struct value decode_json(struct decoder *decoder, sym text);

/* Check a value against `field`, treating unknown fields as errors, and return its canonical form.  `value`
 * must come from a parser other than the decoder's.  The result is absent if the check fails or `value` is
 * absent. */
struct value decode_strictly(struct decoder *decoder, struct value value, const struct field *field);

/* Intern a tree as canonical JSON, and release the caller's reference to it. */
sym decode_intern(struct decoder *decoder, json_t *tree);

/* These decode parts of an object.  The value must have passed a field filter. */

struct selector decode_selector(struct decoder *decoder, struct value value);
struct selector decode_label_map(struct decoder *decoder, struct value value);
struct node_selector decode_node_selector(struct decoder *decoder, struct value value);
struct node_affinity decode_node_affinity(struct decoder *decoder, struct value value);
const struct node_rules *decode_node_rules(struct decoder *decoder, struct value spec);
void decode_tolerations(struct decoder *decoder, struct node_rules *rules, struct value list);
const struct requests *decode_requests(struct decoder *decoder, struct value spec);
void decode_limits(struct decoder *decoder, struct value spec, int64_t limits[2]);
void decode_newer_fields(struct decoder *decoder, struct pod_spec *spec, struct value value);

/* An image's name as nodes list it, which is with a tag. */
sym decode_image(struct decoder *decoder, const char *image);

struct quota_charge decode_quota_charge(struct decoder *decoder, struct value spec);

/* Guess a pod's delays from its spec. */
struct pod_delays decode_guessed_delays(struct decoder *decoder, struct value spec, usec grace);

/* Overwrite each delay that the annotations state. */
void decode_stated_delays(struct decoder *decoder, struct value annotations, struct pod_delays *delays);

/* Decode a topology spread constraint, except for its `pods` matcher. */
struct spread_rule decode_spread_rule(struct decoder *decoder, struct value value);

/* These decode single values.  `path` is followed from `from`, and also names the field in error messages. */

sym decode_symbol(struct decoder *decoder, struct value from, const char *path);
int32_t decode_integer(struct decoder *decoder, struct value from, const char *path, int32_t fallback,
                       int32_t least, int32_t most);
usec decode_seconds(struct decoder *decoder, struct value from, const char *path, usec fallback);
uint32_t decode_resource(struct decoder *decoder, const char *name);
int64_t decode_quantity(struct decoder *decoder, const char *resource, const char *text); /* in thousandths */

/* Return the position of the field's text in `choices`, a list separated by spaces.  A `fallback` of -1 makes
 * the field required. */
int decode_choice(struct decoder *decoder, struct value from, const char *path, const char *choices,
                  int fallback);

/* A number of pods, or a percentage. */
struct int_or_percent decode_int_or_percent(struct decoder *decoder, struct value from, const char *key,
                                            struct int_or_percent fallback);

enum taint_effect decode_effect(struct decoder *decoder, struct value from, bool required);

/* Record an error, unless one is already recorded.  `culprit` is text to search the input for, to find the
 * line to report. */
PRINTF_LIKE(3) void decode_fail(struct decoder *decoder, const char *culprit, const char *format, ...);

/* Prefixes of the keys under which decode functions cache their results in the catalog's `decoded` map.
 * Values below KINDS are used by decode_body. */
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
