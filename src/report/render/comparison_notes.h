/* comparison_notes.h - the notes that are stored with a comparison, and where each belongs in a report
 *
 * The `label` column of the table `comparison_notes` is a code that never changes.  The heading that a reader
 * sees is chosen here, so it can be reworded without affecting stored files. */
#ifndef REPORT_RENDER_COMPARISON_NOTES_H
#define REPORT_RENDER_COMPARISON_NOTES_H

#include "results/db/database.h"

enum note_role {
    ROLE_ANSWER, /* part of the answer, so it comes before the figures */
    ROLE_CAVEAT, /* needed to weigh the answer, so it is always shown */
    ROLE_DETAIL,
};

/* `heading` is empty if the note continues the one before it. */
typedef void note_visitor(void *context, const char *heading, const char *text);

/* Visit the comparison's notes that have the role, in their stored order.  Errors are left in
 * the database. */
void visit_comparison_notes(struct database *database, int64_t comparison_id, enum note_role role,
                            note_visitor *visit, void *context);

#endif
