#include "report/render/format.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"

struct phrase instant_text(usec origin, usec offset)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.3f s%s", seconds(offset),
             real_time_text(origin, offset).text);
    return phrase;
}

struct phrase counted_text(double count, const char *noun)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %.50s%s", count_text(count).text, noun,
             llround(count) == 1 ? "" : "s");
    return phrase;
}

void print_bar(FILE *out, double fraction, int width)
{
    static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
    int left = (int)ceil(fraction * width * 8);
    for (int cell = 0; cell < width; cell++, left -= 8)
        fputs(eighths[MAX(0, MIN(left, 8))], out);
}

static bool starts_with_unit(const char *text)
{
    char word[8];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(text, " ,.;:)"), text);
    return is_one_of(word, "ms s min h d points");
}

/* A line ends at the last space that fits, or else at the first one after.  A number stays with its unit. */
static const char *line_end(const char *text, size_t room)
{
    const char *end = NULL;
    for (const char *at = text + strspn(text, " "); !end || (size_t)(at - text) <= room; at++) {
        if (!*at)
            return at;
        if (*at == ' ' && at[-1] != ' ' && !(isdigit((unsigned char)at[-1]) && starts_with_unit(at + 1)))
            end = at;
    }
    return end;
}

/* The text starts at the column `margin`, and its later lines `hanging` columns further in. */
static void print_wrapped(FILE *out, const char *label, const char *rest, int margin, int hanging)
{
    for (int indent = margin; *rest; indent = margin + MIN(hanging, LINE_WIDTH / 2), label = "") {
        const char *end = line_end(rest, (size_t)(LINE_WIDTH - indent));
        print_cell(out, label, indent);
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
    print_wrapped(out, label, text_string(&text), LABEL_WIDTH, 2 + (int)strspn(text_string(&text), " "));
    text_release(&text);
}

void visit_labelled(const char *printed, labelled_visitor *visit, void *context)
{
    struct text label = { 0 };
    struct text text = { 0 };
    while (*printed) {
        size_t margin = MIN(LABEL_WIDTH, strcspn(printed, "\n"));
        size_t size = margin;
        while (size && printed[size - 1] == ' ')
            size--;
        text_append(&label, printed, size);
        printed += margin;
        do { /* a line that is indented beyond the margin continues the text */
            printed += strspn(printed, " ");
            size = strcspn(printed, "\n");
            text_format(&text, "%s%.*s", text.len ? " " : "", (int)size, printed);
            printed += size + (printed[size] == '\n');
        } while (strspn(printed, " ") > LABEL_WIDTH);
        if (text.len)
            visit(context, text_string(&label), text_string(&text));
        text_reset(&label);
        text_reset(&text);
    }
    text_release(&label);
    text_release(&text);
}

void print_prose(FILE *out, const char *label, const char *text)
{
    print_wrapped(out, label, text, LABEL_WIDTH, 0);
}

void print_opening(FILE *out, const char *text)
{
    print_wrapped(out, "", text, 0, 0);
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

struct brief cost_text(double amount)
{
    struct brief brief;
    int decimals = amount > 0 && amount < 1 ? MIN(9, 2 - (int)floor(log10(amount))) : 2;
    if (amount >= 1000)
        return count_text(amount);
    snprintf(brief.text, sizeof brief.text, "%.*f", decimals, amount);
    return brief;
}
