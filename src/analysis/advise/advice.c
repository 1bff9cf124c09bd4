#include "analysis/advise/advice.h"

#include "base/shell_word.h"

__attribute__((format(printf, 2, 0))) static const char *keep(struct findings *findings, const char *format,
                                                              va_list args)
{
    struct text text = { 0 };
    text_vformat(&text, format, args);
    const char *kept = arena_copy(&findings->arena, text_string(&text), text.len);
    text_release(&text);
    return kept;
}

const char *findings_text(struct findings *findings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = keep(findings, format, args);
    va_end(args);
    return text;
}

const char *findings_keep(struct findings *findings, struct text *text)
{
    const char *kept = text->len ? findings_text(findings, "%s", text->at + (*text->at == ' ')) : NULL;
    text_release(text);
    return kept;
}

const char *findings_shell_word(struct findings *findings, const char *word)
{
    struct text line = { 0 };
    add_shell_word(&line, word);
    return findings_keep(findings, &line);
}

void findings_advise(struct findings *findings, struct advice advice)
{
    advice.check = findings->check;
    vec_push(findings->advice, advice);
}

void findings_gap(struct findings *findings, enum gap_kind kind, const char *subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct gap gap = { findings->check, kind, subject ? findings_text(findings, "%s", subject) : NULL,
                       keep(findings, format, args) };
    va_end(args);
    vec_push(findings->gaps, gap);
}

void findings_looked_at(struct findings *findings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vec_push(findings->looked_at, (struct coverage_line){ findings->check, keep(findings, format, args) });
    va_end(args);
}

bool findings_add_nodes(const struct findings *findings, const char *pool)
{
    EACH (item, findings->advice)
        if (item->adds_nodes && (!pool || same(item->subject, pool)))
            return true;
    return false;
}

size_t findings_count_gaps(const struct findings *findings, enum gap_kind kind)
{
    size_t count = 0;
    EACH (gap, findings->gaps)
        count += gap->kind == kind;
    return count;
}

void findings_release(struct findings *findings)
{
    vec_release(findings->advice);
    vec_release(findings->gaps);
    vec_release(findings->looked_at);
    notes_release(&findings->notes);
    arena_release(&findings->arena);
}
