/* Users' text stays text in every format, and axes fall on round values. */
#include "report/render/capture.h"
#include "report/render/escape.h"
#include "report/render/svg_chart.h"
#include "tests/support/unit.h"

static void put_shell_word(FILE *out, const char *word)
{
    struct text line = { 0 };
    add_shell_word(&line, word);
    fputs(line.at + 1, out);
    text_release(&line);
}

static void put_json(FILE *out, const char *text)
{
    json_t *string = json_text(text);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
}

static void put_in_script(FILE *out, const char *text)
{
    json_t *string = json_shown_text(text);
    char *json = json_dumps(string, JSON_ENCODE_ANY);
    put_script_json(out, json);
    free(json);
    json_decref(string);
}

static void put_entry(void *out, const char *label, const char *text)
{
    fprintf(out, "[%s|%s]", label, text);
}

/* The text as a labelled line and as one with no label, printed for a terminal and read back. */
static void put_read_back(FILE *out, const char *text)
{
    struct capture capture;
    print_labelled(capture_open(&capture), "Not removed", "%s", text);
    print_labelled(capture.stream, "", "%s", text);
    char *printed = capture_close(&capture);
    visit_labelled(printed, put_entry, out);
    free(printed);
}

#define WORDS "twelve words that make a line longer than a terminal may show"
#define LONG_TEXT WORDS ", " WORDS ", " WORDS ", and 34.6 s"

/* clang-format off */
static const struct escaping {
    const char *name;
    void (*put)(FILE *out, const char *text);
    const char *text, *written;
} escapings[] = {
    { "HTML: tags",                put_html,     "<b>x</b>",      "&lt;b&gt;x&lt;/b&gt;" },
    { "HTML: an attribute's end",  put_html,     "\"' &amp;",     "&quot;&#39; &amp;amp;" },
    { "HTML: other scripts stay",  put_html,     "größe 节点",    "größe 节点" },
    { "HTML: bad UTF-8",           put_html,     "a\xff\x1b",     "a??" },
    { "HTML: C1 and direction",    put_html,     "ä\xc2\x9b\xe2\x80\x8f.", "ä??." },
    { "HTML: an overlong C1",      put_html,     "\xe0\x82\x9b ä\xc3", "??? ä?" },
    { "Markdown: a cell's end",    put_markdown, "a|b\nc",        "a\\|b?c" },
    { "Markdown: marks",           put_markdown, "*[x](y)_`\\",   "\\*\\[x\\](y)\\_\\`\\\\" },
    { "Markdown: tags",            put_markdown, "<b>",           "&lt;b&gt;" },
    { "Markdown: bare links",      put_markdown, "@a x://b www.c", "\\@a x\\://b www\\.c" },
    { "Markdown: a plain name",    put_markdown, "kube-system/a.b", "kube-system/a.b" },
    { "Markdown: a list",          put_markdown, "    - a",       "\\- a" },
    { "Markdown: a numbered list", put_markdown, "12. a",         "12\\. a" },
    { "Markdown: a number",        put_markdown, "-1.5 s",        "-1.5 s" },
    { "Markdown: code",            put_markdown_code, "a\n```",   "\n    a\n    ```\n" },
    { "CSV: quotes and commas",    put_csv,      "a,\"b\"",       "\"a,\"\"b\"\"\"" },
    { "CSV: a formula",            put_csv,      "=1+1",          "\"'=1+1\"" },
    { "CSV: one after a space",    put_csv,      " @SUM(A1)",     "\"' @SUM(A1)\"" },
    { "CSV: one after a tab",      put_csv,      "\t-1",          "\"?-1\"" },
    { "CSV: empty",                put_csv,      "",              "\"\"" },
    { "label",                     put_label,    "a\"}\\\n",      "a\\\"}\\\\\\n" },
    { "JSON: bad UTF-8",           put_json,     "a\xff",         "\"a?\"" },
    { "script: its end",           put_in_script, "</script><!--", "\"\\u003c/script>\\u003c!--\"" },
    { "script: a backslash first", put_in_script, "\\<",          "\"\\\\\\u003c\"" },
    { "script: controls",          put_in_script, "a\n\xe2\x80\xae\xff", "\"a???\"" },
    { "read back: short",          put_read_back, "a b",          "[Not removed|a b][|a b]" },
    { "read back: wrapped",        put_read_back, LONG_TEXT,      "[Not removed|" LONG_TEXT "][|" LONG_TEXT "]" },
    { "read back: a line break",   put_read_back, "a\nWarnings",  "[Not removed|a?Warnings][|a?Warnings]" },
    { "read back: nothing",        put_read_back, "",             "" },
    { "shell: plain",              put_shell_word, "a/b.yaml,c=1", "a/b.yaml,c=1" },
    { "shell: quoted",             put_shell_word, "it's $x",     "'it'\\''s $x'" },
    { "shell: empty",              put_shell_word, "",            "''" },
};

static const struct stepping {
    const char *name, *unit;
    double end, most, step;
} steppings[] = {
    { "a count",               "",  662,     5, 200 },
    { "exactly full",          "%", 100,     5, 20 },
    { "a fraction",            "",  0.4,     5, 0.1 },
    { "nothing",               "",  0,       5, 1 },
    { "minutes",               "s", 277,     6, 60 },
    { "hours",                 "s", 86400,   6, 21600 },
    { "days",                  "s", 2592000, 6, 432000 },
};
/* clang-format on */

static void check_escaping(void **state)
{
    const struct escaping *row = *state;
    struct capture capture;
    row->put(capture_open(&capture), row->text);
    char *written = capture_close(&capture);
    assert_string_equal(written, row->written);
    free(written);
}

static void check_stepping(void **state)
{
    const struct stepping *row = *state;
    assert_float_equal(axis_step((struct axis){ .unit = row->unit, .end = row->end }, row->most), row->step,
                       1e-9);
}

int main(void)
{
    int failures = RUN_TABLE(escapings, check_escaping);
    failures += RUN_TABLE(steppings, check_stepping);
    return failures != 0;
}
