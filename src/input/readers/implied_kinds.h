/* implied_kinds.h - the kinds of objects that do not state one
 *
 * Go's clients clear `kind` when they decode an object, so tools that save objects with them often leave it
 * out. */
#ifndef INPUT_READERS_IMPLIED_KINDS_H
#define INPUT_READERS_IMPLIED_KINDS_H

#include "format/value.h"
#include "model/kind.h"

/* The kind that a file's or folder's name stands for, such as pod-disruption-budgets or pvcs.  `size` bytes
 * of the name count, and only up to the first full stop.  KIND_OTHER if there is none. */
enum kind kind_of_file_name(const char *name, size_t size);

/* The kind that Troubleshoot, Insights or `kubectl cluster-info dump` saves under this path, or KIND_OTHER.
 */
enum kind kind_of_path(const char *path);

/* Whether the value is a list of objects that has no kind of its own. */
bool is_list_without_kind(struct value value);

/* The kind of an object from a cluster, told by its selfLink, by the path of its file or by its form; or "".
 */
const char *implied_kind_of(struct value object, const char *path);

#endif
