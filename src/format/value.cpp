// value.cpp - podsim's only C++ file: it wraps simdjson's two-word DOM handles in C structs of the same size
#include "format/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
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

// Return the end of the string that starts at `start`.
size_t end_of_string(std::string_view json, size_t start)
{
    size_t end = start + 1;
    while (end < json.size() && json[end] != '"')
        end += json[end] == '\\' ? 2U : 1U;
    return std::min(end + 1, json.size());
}

// JSON allows numbers of any size, but simdjson refuses an integer beyond 64 bits and a real number beyond a
// double.  Write the first as a real number, and the second as a very large one.
std::string readable_number(std::string number)
{
    char *end = nullptr;
    double real = std::strtod(number.c_str(), &end);
    if (*end)
        return number;
    if (std::isinf(real))
        return real < 0 ? "-1e308" : "1e308";
    int64_t whole = 0;
    auto parsed = std::from_chars(number.data(), end, whole);
    return parsed.ec == std::errc::result_out_of_range && parsed.ptr == end ? number + "e0" : number;
}

std::string with_readable_numbers(std::string_view json)
{
    std::string result;
    for (size_t at = 0, end = 0; at < json.size(); at = end) {
        bool is_number = json[at] == '-' || (json[at] >= '0' && json[at] <= '9');
        if (json[at] == '"')
            end = end_of_string(json, at);
        else
            end = is_number ? std::min(json.find_first_not_of("0123456789+-.eE", at), json.size()) : at + 1;
        std::string_view part = json.substr(at, end - at);
        result += is_number ? readable_number(std::string(part)) : part;
    }
    return result;
}

// Kept out of line, as hardly any document needs it.
[[gnu::noinline]] simdjson::error_code parse_huge_numbers(parser *parser, std::string_view json,
                                                          dom::element &element)
{
    try {
        std::string readable = with_readable_numbers(json);
        return parser->dom.parse(readable.data(), readable.size(), true).get(element);
    } catch (const std::bad_alloc &) {
        return simdjson::MEMALLOC;
    }
}

// Later releases of simdjson have an error of their own for a large integer.
template <class Code> auto is_number_error(Code error, int) -> decltype(Code::BIGINT_ERROR, bool())
{
    return error == Code::NUMBER_ERROR || error == Code::BIGINT_ERROR;
}

template <class Code> bool is_number_error(Code error, long)
{
    return error == Code::NUMBER_ERROR;
}

const char *parse(parser *parser, const char *text, size_t size, bool copy, value *root)
{
    dom::element element;
    simdjson::error_code error = parser->dom.parse(text, size, copy).get(element);
    if (is_number_error(error, 0))
        error = parse_huge_numbers(parser, { text, size }, element);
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
