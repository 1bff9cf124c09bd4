/* documents.h - the documents in a text of JSON or YAML, each with its place */
#ifndef FORMAT_DOCUMENTS_H
#define FORMAT_DOCUMENTS_H

#include "format/stream.h"
#include "format/value.h"

/* Called with each document; an item of a List is a document, and gets the kind that the list implies
 * ("Node" for a NodeList, else "").  Return 0, or -1 with err set. */
typedef int document_visitor(void *context, struct value document, const char *implied_kind,
                             struct error *err);

/* Visit every document of a stream, a string or a file.
 * Return 0, or -1 with err set and starting with "NAME:LINE".  The line is that of the error's culprit, if it
 * names one, else that of the document.  During a visit, *line is where the document starts. */
int documents_read(const char *name, struct stream *stream, size_t *line, document_visitor *visit,
                   void *context, struct error *err);
int documents_read_text(const char *name, const char *text, document_visitor *visit, void *context,
                        struct error *err);
int documents_read_file(const char *path, document_visitor *visit, void *context, struct error *err);

/* Visit one parsed document, or its items if it is a List.  Return 0, or -1 with err set. */
int document_visit(struct value root, const char *implied_kind, document_visitor *visit, void *context,
                   struct error *err);

#endif
