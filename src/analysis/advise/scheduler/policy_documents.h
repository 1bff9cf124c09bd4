/* policy_documents.h - the user's policy as documents that can be edited, and written back as files
 *
 * The documents are whole, with the fields that podsim ignores.  Only comments and layout are lost.  All of a
 * policy is one JSON tree, so json_deep_copy, json_equal and json_decref apply to it. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_POLICY_DOCUMENTS_H
#define ANALYSIS_ADVISE_SCHEDULER_POLICY_DOCUMENTS_H

#include <jansson.h>

#include "analysis/advise/advice.h"

typedef VEC(json_t *) document_list;

/* `spec` is as for -p, and has been loaded.  The files that a Policy lists under `use` are read too, but not
 * those of its `schedulers`.  Return NULL on failure, with err set. */
json_t *policy_documents_read(const char *spec, struct error *err);

/* One file alone, which need not be a policy.  It has no documents if it cannot be read. */
json_t *policy_documents_of_file(const char *path);

/* Add a further part to the policy: a bundled one that it implies, or a new file. */
void policy_documents_add_bundled(json_t *policy, const char *name);
void policy_documents_add_file(json_t *policy, json_t *document);

/* Every document, with those inside ConfigMaps.  A copy of the policy lists them in the same order.  The
 * references are borrowed. */
document_list policy_documents_list(json_t *policy);
bool policy_documents_has(json_t *policy, bool (*matches)(const json_t *document));

/* The name of a bundled policy that has been edited, or NULL. */
const char *policy_documents_edited_bundled(const json_t *policy);

/* Fill in the remedy's policy and files.  A part of the policy that is unchanged keeps its name.  Return
 * false if a remedy cannot hold so many files. */
bool policy_documents_write(const json_t *policy, struct findings *findings, struct remedy *remedy);

/* The value at a path such as "plugins.score", or NULL; and the same for a text, or "". */
json_t *member_at(const json_t *tree, const char *path);
const char *member_text(const json_t *tree, const char *path);

/* The member at the path.  If it is absent, `make` makes it, and objects are made on the way. */
json_t *member_made_at(json_t *tree, const char *path, json_t *(*make)(void));

/* The item of a list whose `name` is this.  entry_named returns NULL if there is none, and entry_made appends
 * it. */
json_t *entry_named(const json_t *list, const char *name);
json_t *entry_made(json_t *list, const char *name);

bool is_scheduler_configuration(const json_t *document);
bool is_volcano_configuration(const json_t *document);
bool is_descheduler_configuration(const json_t *document);
bool is_kueue_configuration(const json_t *document);

#endif
