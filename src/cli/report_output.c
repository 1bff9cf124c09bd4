#include "cli/report_output.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "cli/output_file.h"
#include "report/export/export.h"
#include "report/page/page.h"
#include "report/render/capture.h"
#include "report/render/format.h"
#include "report/text/comparison.h"
#include "report/text/summary.h"
#include "report/text/sweep.h"

enum format { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON, FORMAT_PROMETHEUS };

/* -1 if there is no such format. */
static int format_of(const struct invocation *call)
{
    const char *implied = flag_given(call, "table") ? "csv" : "text";
    return word_index("text markdown csv json prometheus",
                      flag_text(call, "format", flag_given(call, "json") ? "json" : implied));
}

static int check_page_path(struct invocation *call, const char *path)
{
    if (output_check_text(call, path, PAGE_SIGNATURE))
        return -1;
    char *copy = mem_string(path);
    int cause = access(access(path, F_OK) ? dirname(copy) : path, W_OK) ? errno : 0;
    free(copy);
    return cause ? error_set(&call->err, "%s: cannot be written: %s; check the folder", path, strerror(cause))
                 : 0;
}

int check_report_flags(struct invocation *call)
{
    const char *page = flag_text(call, "html", NULL);
    if (format_of(call) < 0)
        return error_set(
            &call->err,
            "--format is \"%s\"; write text, markdown, csv, json or prometheus, or --html FILE for a page",
            flag_text(call, "format", ""));
    if (flag_given(call, "json") && format_of(call) != FORMAT_JSON)
        return error_set(&call->err, "--json and --format ask for different things; keep one");
    if (flag_given(call, "table") && format_of(call) != FORMAT_CSV)
        return error_set(&call->err, "--table gives CSV; leave out --format and --json");
    if (!page)
        return 0;
    if (same(page, "-") &&
        (flag_given(call, "format") || flag_given(call, "json") || flag_given(call, "table")))
        return error_set(&call->err,
                         "the page and the report cannot both go to standard output; give --html a file");
    if (flag_given(call, "output") && same(page, flag_text(call, "output", "")))
        return error_set(&call->err,
                         "%s: -o and --html name the same file; choose another name for one of them", page);
    return same(page, "-") ? 0 : check_page_path(call, page);
}

/* If no run was asked for, text shows only the latest. */
static void print_text(struct database *database, const struct subject *subject, bool verbose)
{
    if (subject->comparison_id) {
        print_comparison(stdout, database, subject, verbose);
    } else if (subject->sweep_id) {
        print_sweep(stdout, database, subject->sweep_id, verbose);
    } else if (subject->whole_file) {
        print_summary(stdout, database, database_find_run(database, NULL), verbose);
    } else {
        EACH (run, subject->runs) {
            fputs(run == subject->runs.at ? "" : "\n", stdout);
            print_summary(stdout, database, run->id, verbose);
        }
    }
}

static void print_report(const struct invocation *call, struct database *database,
                         const struct subject *subject)
{
    switch (format_of(call)) {
    case FORMAT_MARKDOWN:
        write_page(stdout, MARKUP_MARKDOWN, database, subject);
        break;
    case FORMAT_CSV:
        export_csv(stdout, database, subject, flag_text(call, "table", NULL));
        break;
    case FORMAT_JSON:
        export_json(stdout, database, subject);
        break;
    case FORMAT_PROMETHEUS:
        export_prometheus(stdout, database, subject);
        break;
    default:
        print_text(database, subject, flag_given(call, "verbose"));
    }
}

int save_page(struct invocation *call, const char *path, const char *html)
{
    static const struct sealed_type type = { PAGE_SIGNATURE, "<!-- ", " -->" };
    int status = output_save_sealed(call, path, &type, html);
    if (status == 0 && !same(path, "-") && format_of(call) == FORMAT_TEXT)
        print_labelled(stdout, "Page", "%s", path);
    return status;
}

/* The page is made in memory, so that damaged results do not overwrite an earlier page. */
int save_run_page(struct invocation *call, const char *path, struct database *database,
                  const struct subject *subject)
{
    struct capture page;
    write_page(capture_open(&page), MARKUP_HTML, database, subject);
    char *html = capture_close(&page);
    int status = database->failed ? -1 : save_page(call, path, html);
    free(html);
    return status;
}

int write_reports(struct invocation *call, struct database *database, struct subject subject)
{
    const char *page = flag_text(call, "html", NULL);
    subject_complete(&subject, database);
    if (!database->failed && !(page && same(page, "-")))
        print_report(call, database, &subject);
    int status = page ? save_run_page(call, page, database, &subject) : 0;
    subject_release(&subject);
    return database->failed ? -1 : status;
}
