/* selected_labels.h - which label keys some selector in the input tests
 *
 * A label that differs from pod to pod gives each pod a shape of its own, which costs time in every cache. So
 * podsim adds such a label only if something can see it. */
#ifndef INPUT_DEMAND_SELECTED_LABELS_H
#define INPUT_DEMAND_SELECTED_LABELS_H

#include "decode/decode.h"
#include "model/trace.h"

/* A zeroed struct is ready. */
struct selected_labels {
    bool is_gathered;
    struct map texts;   /* the symbols of the JSON that may hold selectors */
    struct map answers; /* by the key's hash: 1 for no and 2 for yes */
};

/* The call invalidates the values of the decoder's parser. */
bool label_is_selected(struct selected_labels *selected, const struct trace *trace, struct decoder *decoder,
                       const char *key);

void selected_labels_release(struct selected_labels *selected);

#endif
