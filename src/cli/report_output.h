/* report_output.h - --format and --html, for every command that has them */
#ifndef CLI_REPORT_OUTPUT_H
#define CLI_REPORT_OUTPUT_H

#include "cli/command.h"
#include "report/render/subject.h"

/* clang-format off */
#define VERBOSE_FLAG { "verbose", 0, NULL, "also print the details and the timing assumptions" }
#define REPORT_FLAGS \
    VERBOSE_FLAG, \
    { "format", 0, "FORMAT", "text, markdown, csv, json or prometheus (default: text)" }, \
    { "json", 0, NULL, "the same as --format json" }, \
    { "html", 0, "FILE", "also write a self-contained HTML page with charts" }
/* clang-format on */

/* Refuse a bad format or path.  Call it before the work starts, so that a mistake costs no time.  Return 0,
 * or -1 with the invocation's error set. */
int check_report_flags(struct invocation *call);

/* Write a whole page to the path that --html names, and say so after a report in text.  Return 0, or -1 with
 * the invocation's error set. */
int save_page(struct invocation *call, const char *path, const char *html);

/* The same for the page of a completed subject. */
int save_run_page(struct invocation *call, const char *path, struct database *database,
                  const struct subject *subject);

/* Print the subject in the format asked for, and write its page if that was asked for.  The subject is
 * completed and released here.  Return 0, or -1 with the invocation's error set. */
int write_reports(struct invocation *call, struct database *database, struct subject subject);

#endif
