#include "policy/descheduler/arguments.h"

#include "base/bits.h"

const struct field choice_list_fields[] = { TEXTS("include"), TEXTS("exclude"), DROP("") };

static const char *last_key(const char *path)
{
    return strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
}

void args_warn(const struct args_reading *reading, const char *field, const char *text)
{
    struct text example = { 0 };
    text_format(&example, "%s%s%s", reading->name, *field ? "." : "", field);
    notes_count(reading->notes, NOTE_WARNING, text_string(&example), "descheduler settings %s", text);
    text_release(&example);
}

symbol_list args_symbols(const struct args_reading *reading, struct value list)
{
    symbol_list kept;
    VEC(sym) symbols = { 0 };
    struct brief room;
    EACH_CHILD (item, list)
        vec_push(symbols, catalog_intern(reading->decoder->catalog, value_scalar(item.value, &room)));
    arena_keep(&reading->decoder->catalog->arena, kept, symbols);
    return kept;
}

bool symbol_list_has(symbol_list list, sym symbol)
{
    EACH (item, list)
        if (*item == symbol)
            return true;
    return false;
}

bool symbol_list_has_text(const struct catalog *catalog, symbol_list list, const char *text)
{
    return list.len && symbol_list_has(list, symbols_find(&catalog->symbols, text));
}

struct choice_lists args_choice_lists(const struct args_reading *reading, struct value from, const char *path,
                                      bool allows_both)
{
    struct choice_lists lists = { .include =
                                      args_symbols(reading, value_at(value_at(from, path), "include")) };
    lists.exclude = args_symbols(reading, value_at(value_at(from, path), "exclude"));
    if (lists.include.len && lists.exclude.len && allows_both)
        args_warn(reading, path,
                  "have both include and exclude; podsim applies both lists, as Koordinator does");
    else if (lists.include.len && lists.exclude.len)
        decode_fail(reading->decoder, "include", "%s has both include and exclude; keep one", path);
    return lists;
}

bool choice_lists_allow(const struct choice_lists *lists, sym symbol)
{
    return (lists->include.len == 0 || symbol_list_has(lists->include, symbol)) &&
           !symbol_list_has(lists->exclude, symbol);
}

struct selector args_selector(const struct args_reading *reading, struct value from, const char *path)
{
    struct value value = value_at(from, path);
    return value_exists(value) ? decode_selector(reading->decoder, value) : (struct selector){ 0 };
}

struct scope args_scope(const struct args_reading *reading, struct value args)
{
    struct scope scope = { .namespaces = args_choice_lists(reading, args, "namespaces", false) };
    scope.labels = args_selector(reading, args, "labelSelector");
    return scope;
}

bool scope_has(const struct scope *scope, const struct shape *shape)
{
    return choice_lists_allow(&scope->namespaces, shape->namespace) &&
           selector_matches(&scope->labels, shape->labels);
}

bool args_flag(struct value from, const char *path, bool fallback)
{
    return value_exists(value_at(from, path)) ? value_flag(value_at(from, path)) : fallback;
}

usec args_duration(const struct args_reading *reading, struct value from, const char *path, usec fallback)
{
    struct error err;
    usec duration = fallback;
    if (*text_at(from, path) && duration_parse(text_at(from, path), &duration, &err))
        decode_fail(reading->decoder, last_key(path), "%s: %s", path, err.message);
    return duration;
}

int32_t args_limit(const struct args_reading *reading, struct value from, const char *path)
{
    return value_exists(value_at(from, path)) ? decode_integer(reading->decoder, from, path, 0, 0, INT32_MAX)
                                              : UNLIMITED;
}

uint64_t args_choices(const struct args_reading *reading, struct value from, const char *path,
                      const char *choices)
{
    uint64_t chosen = 0;
    EACH_CHILD (item, value_at(from, path)) {
        const char *text = value_text(item.value);
        int index = word_index(choices, text);
        if (index < 0)
            decode_fail(reading->decoder, text, "%s has \"%s\"; write any of: %s", path, text, choices);
        else
            chosen |= BIT(index);
    }
    return chosen;
}
