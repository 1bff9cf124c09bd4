/* documents.h - read each document in a JSON or YAML text, with its line number */
#ifndef FORMAT_DOCUMENTS_H
#define FORMAT_DOCUMENTS_H

#include "format/stream.h"
#include "format/value.h"

/* Called for each document.  Each item of a List counts as a document.  `implied_kind` is the kind that the
 * list implies for its items, such as "Node" for a NodeList, or else "".  Return 0, or -1 with err set. */
typedef int document_visitor(void *context, struct value document, const char *implied_kind,
                             struct error *err);

/* Visit every document of a stream, a string or a file.  During a visit, *line is the line on which the
 * document starts.
 *
 * Return 0, or -1 with a message in err that starts with "NAME:LINE".  LINE is the line of the error's
 * culprit if there is one, or else the document's first line. */
int documents_read(const char *name, struct stream *stream, size_t *line, document_visitor *visit,
                   void *context, struct error *err);
int documents_read_text(const char *name, const char *text, document_visitor *visit, void *context,
                        struct error *err);
int documents_read_file(const char *path, document_visitor *visit, void *context, struct error *err);

/* Like documents_read, but a List itself is also passed to `end_list`, after its items.  It may lack them
 * then. */
int documents_read_with_lists(const char *name, struct stream *stream, size_t *line, document_visitor *visit,
                              void (*end_list)(void *context, struct value list), void *context,
                              struct error *err);

/* Visit one parsed document, or its items if it is a List.  Return 0, or -1 with err set. */
int document_visit(struct value root, const char *implied_kind, document_visitor *visit, void *context,
                   struct error *err);

#endif
