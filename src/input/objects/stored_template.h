/* stored_template.h - pod templates as the API server stores them; patch_defaults.c has the defaults */
#ifndef INPUT_OBJECTS_STORED_TEMPLATE_H
#define INPUT_OBJECTS_STORED_TEMPLATE_H

#include "format/value.h"

#define RESTARTED_AT "kubectl.kubernetes.io/restartedAt"

/* The revision that a pod template has once the API server has filled in its defaults. */
uint64_t defaulted_revision(struct value template);

/* A digest that is equal for a manifest's template and the one that the API server stores for it.  Members
 * named `except`, which may be NULL, are left out. */
uint64_t stored_template_digest(struct value template, const char *except);

#endif
