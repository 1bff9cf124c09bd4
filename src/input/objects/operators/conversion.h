/* conversion.h - applies a description to one object */
#ifndef INPUT_OBJECTS_OPERATORS_CONVERSION_H
#define INPUT_OBJECTS_OPERATORS_CONVERSION_H

#include "input/objects/operators/custom_objects.h"

struct conversion {
    /* An object of one of the kinds in decode/kinds/workloads/operator_kinds.c, as JSON that the caller
     * frees.  It is NULL if the conversion failed, or if `obstacle` is set. */
    char *text;
    /* Why the pods cannot be worked out, as a clause that follows "objects of kind KIND"; or empty. */
    char obstacle[200];
};

/* The description of an object or an event, or NULL. */
const struct description *description_for(struct reader *reader, const struct custom_object *object);

/* Return 0, or -1 with err set. */
int convert_object(struct reader *reader, const struct custom_object *object, struct conversion *out,
                   struct error *err);

#endif
