/* three_way_merge.h - the fields of a live object that `kubectl apply` leaves in place
 *
 * kubectl removes only the fields that its last apply stated.  What someone else has added since, as with
 * `kubectl set env` or `kubectl patch`, stays. */
#ifndef INPUT_OBJECTS_THREE_WAY_MERGE_H
#define INPUT_OBJECTS_THREE_WAY_MERGE_H

#include <jansson.h>

/* Add to `manifest` the fields and list items of `live` that neither it nor `last_applied` states.
 * `last_applied` may be NULL. */
void three_way_merge(json_t *manifest, const json_t *last_applied, json_t *live);

#endif
