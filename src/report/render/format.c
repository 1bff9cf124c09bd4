#include "report/render/format.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"

struct brief instant_text(usec time)
{
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, "%.3f s", seconds(time));
    return brief;
}

void print_bar(FILE *out, double fraction, int width)
{
    static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
    int left = (int)ceil(fraction * width * 8);
    for (int cell = 0; cell < width; cell++, left -= 8)
        fputs(eighths[MAX(0, MIN(left, 8))], out);
}

static void print_wrapped(FILE *out, const char *label, const char *rest, int hanging)
{
    for (int indent = 0; *rest; indent = MIN(hanging, LINE_WIDTH / 2), label = "") {
        size_t room = (size_t)(LINE_WIDTH - LABEL_WIDTH - indent);
        const char *space = strlen(rest) > room ? memrchr(rest, ' ', room + 1) : NULL;
        const char *end = space && space > rest + strspn(rest, " ") ? space : rest + strlen(rest);
        fprintf(out, "%-*s", LABEL_WIDTH + indent, label);
        for (; rest < end; rest++)
            fputc(iscntrl((unsigned char)*rest) ? '?' : *rest, out);
        fputc('\n', out);
        rest += strspn(rest, " ");
    }
}

void print_labelled(FILE *out, const char *label, const char *format, ...)
{
    struct text text = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    print_wrapped(out, label, text_string(&text), 2 + (int)strspn(text_string(&text), " "));
    text_release(&text);
}

void print_prose(FILE *out, const char *label, const char *text)
{
    print_wrapped(out, label, text, 0);
}

void print_cell(FILE *out, const char *text, int width)
{
    for (; *text; text++) {
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, out);
        width -= (*text & 0xc0) != 0x80;
    }
    fprintf(out, "%*s", MAX(width, 0), "");
}

void print_command(FILE *out, const char *command)
{
    print_cell(out, "Command", LABEL_WIDTH);
    print_cell(out, command, 0);
    fputc('\n', out);
}

void print_note(FILE *out, const struct note *note, bool first_of_kind)
{
    static const char *const labels[NOTE_KINDS] = { "Warnings", "Guesses", "Skipped" };
    bool has_example = *note->example;
    print_labelled(out, first_of_kind ? labels[note->kind] : "", "%s × %s%s%s%s",
                   count_text((double)note->count).text, note->text, has_example ? " (such as " : "",
                   note->example, has_example ? ")" : "");
}
