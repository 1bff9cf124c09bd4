/* documents.h - the documents in a text of JSON or YAML, each with its place */
#ifndef INPUT_DOCUMENTS_H
#define INPUT_DOCUMENTS_H

#include "base/error.h"
#include "input/value.h"

/* Called with each document; an item of a List is a document, and gets the kind that the list implies
 * ("Node" for a NodeList, else "").  Return 0, or -1 with err set. */
typedef int document_visitor(void *context, struct value document, const char *implied_kind,
                             struct error *err);

/* Visit every document of `text`, which is followed by a NUL and a parser's padding.
 * Return 0, or -1 with err set and starting with "NAME:LINE".  The line is that of the error's culprit, if it
 * names one, else that of the document. */
int documents_read(const char *name, const char *text, size_t size, document_visitor *visit, void *context,
                   struct error *err);

/* The same for a string, which needs no padding, and for a whole file. */
int documents_read_text(const char *name, const char *text, document_visitor *visit, void *context,
                        struct error *err);
int documents_read_file(const char *path, document_visitor *visit, void *context, struct error *err);

#endif
