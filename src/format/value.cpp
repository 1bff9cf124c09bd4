// value.cpp - podsim's only C++ file: it wraps simdjson's two-word DOM handles in C structs of the same size
#include "format/value.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <new>
#include <string_view>
#include <type_traits>

#include <simdjson.h>

extern "C" {
#include "base/hash.h"
#include "base/mem.h"
}

namespace dom = simdjson::dom;

// Without [[gnu::flatten]], simdjson's small accessors are not inlined, and a log takes 20% longer to read.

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

const char *parse(parser *parser, const char *text, size_t size, bool copy, value *root)
{
    dom::element element;
    simdjson::error_code error = parser->dom.parse(text, size, copy).get(element);
    if (error == simdjson::MEMALLOC)
        mem_exhausted();
    *root = error ? value{} : recast<value>(element);
    return error ? simdjson::error_message(error) : nullptr;
}

} // namespace

parser *parser_create(void)
{
    auto *created = new (std::nothrow) parser;
    if (!created)
        mem_exhausted();
    return created;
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

[[gnu::flatten]] enum value_type value_type(value value)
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

[[gnu::flatten]] value value_member(value from, const char *key, size_t size)
{
    dom::object object;
    if (read(from, object))
        for (auto at = object.begin(), end = object.end(); at != end; ++at)
            if (at.key_length() == size && (!size || *at.key_c_str() == *key) &&
                at.key() == std::string_view(key, size))
                return recast<value>(at.value());
    return {};
}

[[gnu::flatten]] int64_t value_integer(value value, int64_t fallback)
{
    int64_t number = 0;
    double real = 0;
    if (read(value, number))
        return number;
    if (const char *text = nullptr; read(value, text)) {
        const char *end = text + std::strlen(text);
        auto parsed = std::from_chars(text, end, number);
        return parsed.ec == std::errc() && parsed.ptr == end ? number : fallback;
    }
    return read(value, real) && std::abs(real) < 0x1p53 && real == std::trunc(real)
               ? static_cast<int64_t>(real)
               : fallback;
}

double value_real(value value)
{
    double number = 0;
    return read(value, number) ? number : 0;
}

[[gnu::flatten]] bool value_flag(value value)
{
    bool flag = false;
    return read(value, flag) && flag;
}

[[gnu::flatten]] const char *value_text(value value)
{
    const char *text = nullptr;
    return read(value, text) ? text : "";
}

[[gnu::flatten]] size_t value_length(value value)
{
    dom::array list;
    dom::object object;
    if (read(value, list))
        return list.size();
    return read(value, object) ? object.size() : 0;
}

[[gnu::flatten]] child value_children(value container)
{
    dom::array list;
    dom::object object;
    if (read(container, list))
        return { "", {}, recast<value>(list.begin()), recast<value>(list.end()), false };
    if (read(container, object))
        return { "", {}, recast<value>(object.begin()), recast<value>(object.end()), true };
    return {};
}

[[gnu::flatten]] bool child_advance(child *child)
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

// This reads simdjson's internal layout, described in its doc/tape.md.  A value is a sequence of words, each
// with its type in the top byte.  A number takes one more word.  Strings are stored together in a separate
// buffer, each preceded by its length.
uint64_t value_fingerprint(value value)
{
    if (!value.document)
        return 0;
    auto tape = recast<simdjson::internal::tape_ref>(value);
    const char *first = nullptr;
    auto last = tape;
    uint64_t shape = 0;
    for (size_t end = tape.after_element(); tape.json_index < end; tape.json_index++) {
        auto type = static_cast<char>(tape.tape_ref_type());
        shape = shape * 0x9e3779b97f4a7c15 + static_cast<uint64_t>(type);
        if (type == '"') {
            first = first ? first : tape.get_c_str() - sizeof(uint32_t);
            last = tape;
        } else if (type == 'l' || type == 'u' || type == 'd') {
            shape = hash_mix(shape, tape.doc->tape[++tape.json_index]);
        } else {
            shape ^= shape >> 32;
        }
    }
    size_t size = first ? static_cast<size_t>(last.get_c_str() - first) + last.get_string_length() : 0;
    return hash_mix(shape, hash_bytes(first ? first : "", size));
}
