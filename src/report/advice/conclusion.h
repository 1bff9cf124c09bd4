/* conclusion.h - the sentences that every form of advise's report has */
#ifndef REPORT_ADVICE_CONCLUSION_H
#define REPORT_ADVICE_CONCLUSION_H

#include "report/advice/advice_report.h"

enum advice_answer { ADVICE_GIVEN, ADVICE_NO_REMEDY, ADVICE_CANNOT_TELL, ADVICE_NOTHING_TO_CHANGE };

enum advice_answer advice_answer(const struct findings *findings);
void describe_conclusion(const struct findings *findings, struct text *out);

/* "No cure" or "Cannot tell". */
const char *gap_label(enum gap_kind kind);

#define NO_DRAWBACK "Nothing that the replays measured."

/* Append nothing if there is nothing to say. */
void describe_application(const struct advice *item, const struct delivery *delivery, struct text *out);
void describe_files(const struct advice_report *report, struct text *out);

#endif
