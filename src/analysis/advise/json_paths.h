/* json_paths.h - read and make the members of a JSON tree, by paths such as "plugins.score" */
#ifndef ANALYSIS_ADVISE_JSON_PATHS_H
#define ANALYSIS_ADVISE_JSON_PATHS_H

#include <jansson.h>

/* The value at the path, or NULL; and the same for a text, or "". */
json_t *member_at(const json_t *tree, const char *path);
const char *member_text(const json_t *tree, const char *path);

/* The member at the path.  If it is absent, `make` makes it, and objects are made on the way. */
json_t *member_made_at(json_t *tree, const char *path, json_t *(*make)(void));

/* The item of a list whose `name` is this.  entry_named returns NULL if there is none, and entry_made appends
 * it. */
json_t *entry_named(const json_t *list, const char *name);
json_t *entry_made(json_t *list, const char *name);

#endif
