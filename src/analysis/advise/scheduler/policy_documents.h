/* policy_documents.h - the user's policy as documents that can be edited, and written back as files
 *
 * The documents are whole, with the fields that podsim ignores.  Only comments and layout are lost.  All of a
 * policy is one JSON tree, so json_deep_copy, json_equal and json_decref apply to it. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_POLICY_DOCUMENTS_H
#define ANALYSIS_ADVISE_SCHEDULER_POLICY_DOCUMENTS_H

#include <jansson.h>

#include "analysis/advise/advice.h"
#include "analysis/advise/scheduler/config_documents.h"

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

#endif
