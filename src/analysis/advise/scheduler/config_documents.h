/* config_documents.h - the documents of one configuration file, as a JSON list that can be edited
 *
 * In a ConfigMap, an entry that holds a configuration is a list of documents too. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_CONFIG_DOCUMENTS_H
#define ANALYSIS_ADVISE_SCHEDULER_CONFIG_DOCUMENTS_H

#include "analysis/advise/json_paths.h"
#include "base/text.h"
#include "base/vec.h"

typedef VEC(json_t *) document_list;

/* A text that is not YAML, such as a file of flags, has no documents.  The caller releases the list. */
json_t *documents_parse(const char *text);

/* Append them as YAML. */
void documents_write(struct text *out, const json_t *documents);

/* Append every document, with those inside ConfigMaps.  The references are borrowed. */
void documents_list(json_t *documents, document_list *list);

/* `kinds` are separated by spaces. */
bool document_has_kind(const json_t *document, const char *kinds);

bool is_scheduler_configuration(const json_t *document);
bool is_volcano_configuration(const json_t *document);
bool is_descheduler_configuration(const json_t *document);
bool is_kueue_configuration(const json_t *document);

#endif
