// value.cpp - the only C++: simdjson's DOM, whose handles are two words, behind C structs of the same size
#include "input/value.h"

#include <cstring>
#include <string_view>
#include <type_traits>

#include <simdjson.h>

namespace dom = simdjson::dom;

static_assert(PARSER_PADDING >= simdjson::SIMDJSON_PADDING);

struct parser {
    dom::parser dom;
};

namespace
{

template <class To, class From> To recast(const From &from)
{
    static_assert(sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To>);
    To to;
    std::memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class T> bool read(value from, T &out)
{
    return from.document && recast<dom::element>(from).get(out) == simdjson::SUCCESS;
}

value member(value from, std::string_view key)
{
    dom::object object;
    dom::element found;
    return read(from, object) && object[key].get(found) == simdjson::SUCCESS ? recast<value>(found) : value{};
}

const char *parse(parser *parser, const char *text, size_t size, bool copy, value *root)
{
    dom::element element;
    simdjson::error_code error = parser->dom.parse(text, size, copy).get(element);
    *root = error ? value{} : recast<value>(element);
    return error ? simdjson::error_message(error) : nullptr;
}

} // namespace

parser *parser_create(void)
{
    return new parser;
}

void parser_destroy(parser *parser)
{
    delete parser;
}

const char *parser_parse_padded(parser *parser, const char *text, size_t size, value *root)
{
    return parse(parser, text, size, false, root);
}

const char *parser_parse(parser *parser, const char *text, value *root)
{
    return parse(parser, text, std::strlen(text), true, root);
}

enum value_type value_type(value value)
{
    switch (value.document ? recast<dom::element>(value).type() : dom::element_type::NULL_VALUE) {
    case dom::element_type::ARRAY:
        return VALUE_LIST;
    case dom::element_type::OBJECT:
        return VALUE_OBJECT;
    case dom::element_type::INT64:
        return VALUE_INTEGER;
    case dom::element_type::UINT64:
    case dom::element_type::DOUBLE:
        return VALUE_REAL;
    case dom::element_type::STRING:
        return VALUE_TEXT;
    case dom::element_type::BOOL:
        return VALUE_FLAG;
    default:
        return VALUE_ABSENT;
    }
}

value value_at(value value, const char *path)
{
    for (const char *stop; (stop = std::strchr(path, '.')); path = stop + 1)
        value = member(value, { path, static_cast<size_t>(stop - path) });
    return member(value, path);
}

value value_get(value object, const char *key)
{
    return member(object, key);
}

int64_t value_integer(value value, int64_t fallback)
{
    int64_t number = 0;
    return read(value, number) ? number : fallback;
}

double value_real(value value)
{
    double number = 0;
    return read(value, number) ? number : 0;
}

bool value_flag(value value)
{
    bool flag = false;
    return read(value, flag) && flag;
}

const char *value_text(value value)
{
    const char *text = nullptr;
    return read(value, text) ? text : "";
}

size_t value_length(value value)
{
    dom::array list;
    dom::object object;
    if (read(value, list))
        return list.size();
    return read(value, object) ? object.size() : 0;
}

child value_children(value container)
{
    dom::array list;
    dom::object object;
    if (read(container, list))
        return { "", {}, recast<value>(list.begin()), recast<value>(list.end()), false };
    if (read(container, object))
        return { "", {}, recast<value>(object.begin()), recast<value>(object.end()), true };
    return {};
}

bool child_advance(child *child)
{
    if (child->next.index == child->end.index)
        return false;
    if (child->keyed) {
        auto position = recast<dom::object::iterator>(child->next);
        child->key = position.key_c_str();
        child->value = recast<value>(position.value());
        child->next = recast<value>(++position);
    } else {
        auto position = recast<dom::array::iterator>(child->next);
        child->value = recast<value>(*position);
        child->next = recast<value>(++position);
    }
    return true;
}
