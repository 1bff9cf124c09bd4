/* embedded_template.h - a pod template that a kind keeps in its body, because it is not at spec.template */
#ifndef DECODE_KINDS_WORKLOADS_EMBEDDED_TEMPLATE_H
#define DECODE_KINDS_WORKLOADS_EMBEDDED_TEMPLATE_H

#include "decode/decode.h"

/* A kind that lists these needs the flag KIND_EMBEDS_ANNOTATIONS. */
extern const struct field embedded_metadata_fields[], embedded_template_fields[];

/* The same parts as a write has for a template.  `spec` has not yet been through embedded_template_finish. */
struct embedded_template {
    sym labels, annotations, spec;
    usec duration;
};

/* These three leave the values of the decoder's parser valid.  The first returns the text of a label set.
 * The last returns the run time that the annotations give, or else `fallback`. */
sym decode_label_text(struct decoder *decoder, struct value labels);
struct embedded_template decode_embedded_template(struct decoder *decoder, struct value template);
usec decode_run_time(struct decoder *decoder, struct value annotations, usec fallback);

/* Return the interned annotations, or 0 if there are none. */
sym decode_annotation_text(struct decoder *decoder, struct value annotations);

/* Return the spec with what its annotations add, and report any error in it.  The call invalidates the values
 * of the decoder's parser. */
sym embedded_template_finish(struct decoder *decoder, sym spec, sym annotations);

#endif
