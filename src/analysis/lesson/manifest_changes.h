/* manifest_changes.h - how a student's manifests differ from those that an exercise fixes
 *
 * Manifests are compared field by field.  Comments, layout, quotes and the order of keys do not count.  The
 * order of one kind's objects does, because it orders pods that arrive together. */
#ifndef ANALYSIS_LESSON_MANIFEST_CHANGES_H
#define ANALYSIS_LESSON_MANIFEST_CHANGES_H

#include <jansson.h>

#include "analysis/lesson/lesson.h"

/* A scenario without the objects and fields that `may_change` lists.  The caller owns the result, which is
 * only for describe_manifest_change.  Return NULL with err set if the file cannot be read. */
json_t *fixed_manifests(struct lesson_file scenario, text_list may_change, struct error *err);

/* Append the first difference, such as "it removes Pod/large"; or nothing if there is none. */
void describe_manifest_change(json_t *given, json_t *submitted, struct text *out);

#endif
