/* test_cel.c - the rules of CEL's language definition, and of Kubernetes' libraries */
#include "base/text.h"
#include "decode/kinds/devices/selectors.h"
#include "format/cel/cel.h"
#include "tests/support/unit.h"

struct row {
    const char *expression;
    const char *cause; /* part of it; NULL if the expression is true */
};

/* clang-format off */
static const struct row truths[] = {
    /* Literals. */
    { "0x1F == 31 && 7u == 7 && .5 == 0.5 && 1e2 == 100.0", NULL },
    { "-9223372036854775808 < 0 && 18446744073709551615u > 0", NULL },
    { "'a' == \"a\" && '''a'b''' == \"a'b\" && '' == \"\"", NULL },
    { "'\\x41\\101\\u0041\\n' == 'AAA\\012' && r'\\n' == '\\\\n'", NULL },
    { "true // a comment\n && null == null", NULL },
    { "[1, 2,] == [1, 2] && {'a': 1,} == {'a': 1}", NULL },
    /* Precedence and association. */
    { "1 + 2 * 3 == 7 && 10 - 3 - 2 == 5 && 7 / 2 * 2 == 6", NULL },
    { "true || false && false", NULL },
    { "(false ? 1 : true ? 2 : 3) == 2", NULL },
    { "!!true && --1 == 1 && 1 < 2 == true", NULL },
    /* Numbers. */
    { "-7 / 2 == -3 && -7 % 2 == -1 && 7u % 2u == 1u", NULL },
    { "1 == 1.0 && 1u < 1.5 && -1 < 0u", NULL },
    { "1.0 / 0.0 > 1e308 && 0.0 / 0.0 != 0.0 / 0.0 && !(0.0 / 0.0 >= 0.0)", NULL },
    { "int(-1.9) == -1 && int('42') == 42 && uint(3) == 3u && double(2) == 2.0 && string(-5) == '-5'", NULL },
    /* Equality and order. */
    { "dyn(1) != 'a' && dyn(null) != 0 && false < true && 'B' < 'a'", NULL },
    { "{'a': 1, 'b': 2} == {'b': 2, 'a': 1.0} && [1] != [1, 2] && {'a': 1} != {'b': 1}", NULL },
    /* Logic is commutative in the presence of errors, and a conditional evaluates one branch. */
    { "1 / 0 == 1 || true", NULL },
    { "!(1 / 0 == 1 && false) && !(false && 1 / 0 == 1)", NULL },
    { "true ? true : 1 / 0 == 1", NULL },
    /* Strings. */
    { "size('π😀') == 2 && 'ab'.size() == 2 && 'a' + 'b' == 'ab'", NULL },
    { "'a100'.startsWith('a1') && 'a100'.endsWith('00') && 'a100'.contains('10') && !'0'.endsWith('00')", NULL },
    { "'Aπ'.lowerAscii() == 'aπ' && 'a'.upperAscii() == 'A'", NULL },
    { "'NVIDIA A100'.matches('A\\\\d{3}$') && !'xa'.matches('^a') && matches('ab', '(?i)^(?:A|c)[a-c]+$')", NULL },
    { "'a-b.c'.matches(r'^a\\-b\\.c$') && !'a-bxc'.matches(r'^a\\-b\\.c$')", NULL },
    { "'a-1.2'.matches(r'^[\\w.-]+$') && 'a-]^'.matches(r'^[\\^a\\-z\\]]+$') && !'b'.matches(r'[a\\-z]') && !'5'.matches(r'[^\\d]')", NULL },
    /* Lists, maps and macros. */
    { "2 in [1, 2] && !(3 in []) && 'a' in {'a': 0} && [1] + [2] == [1, 2] && [5, 6][1] == 6 && size({1: 2}) == 1", NULL },
    { "has({'a': 1}.a) && !has({'a': 1}.b) && x.size == 8 && x['size'] == 8", NULL },
    { "[].all(i, false) && [1, 2].exists(i, i == 2) && ![1, 1].exists_one(i, i == 1) && {'k': 0}.all(k, k == 'k')", NULL },
    { "[0, 1].exists(i, 1 / i == 1) && ![0, 1].all(i, 1 / i == 2)", NULL },
    { "[1, 2, 3].filter(i, i > 1).map(i, i * 2) == [4, 6]", NULL },
    { "cel.bind(y, x.size, cel.bind(x, 2, x * y)) == 16", NULL },
    { "x.?none.orValue(1) == 1 && x[?'size'].value() == 8 && !x.?none.deeper.hasValue()", NULL },
    /* Kubernetes. */
    { "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m') == quantity('0.5')", NULL },
    { "quantity('1k').compareTo(quantity('2k')) == -1 && sign(quantity('50k').add(20).sub(quantity('100k'))) == -1", NULL },
    { "quantity('2k').asInteger() == 2000 && !quantity('1500m').isInteger() && quantity('1500m').asApproximateFloat() == 1.5", NULL },
    { "semver('1.10.0').isGreaterThan(semver('1.9.0')) && semver('1.2.3').minor() == 2 && semver('1.2.3').patch() == 3", NULL },
    { "cel.bind(v, ['-alpha', '-alpha.1', '-alpha.beta', '-beta', '-beta.2', '-beta.11', '-rc.1', ''].map(s, semver('1.0.0' + s)), "
      "[0, 1, 2, 3, 4, 5, 6].all(i, v[i].isLessThan(v[i + 1]) && v[i + 1].compareTo(v[i]) == 1))", NULL },
    { "isQuantity('1.5Gi') && isQuantity('-2') && !isQuantity('1 GB') && !isQuantity('Mi') && sign(quantity('-1m')) == -1", NULL },
    { "semver('v01.2', true) == semver('1.2.0') && semver('550.054.015-rc', true).patch() == 15 && isSemver('7', true)", NULL },
    { "!isSemver('v1.0.0', false) && !isSemver('1.0-rc', true) && !isSemver('', true)", NULL },
    { "semver('1.0.0+a') == semver('1.0.0+b') && !isSemver('1.0') && !isSemver('01.0.0') && !isSemver('v1.0.0')", NULL },
};

#define TEN "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
#define TIMES_TEN(body) TEN ".all(i, " body ")"

static const struct row errors[] = {
    { "9223372036854775807 + 1", "out of range" },
    { "-9223372036854775808 / -1", "out of range" },
    { "0u - 1u", "out of range" },
    { "18446744073709551615u * 18446744073709551615u", "out of range" },
    { "int(1e19)", "out of range" },
    { "1 % 0", "zero" },
    { "1 + 1.0", "does not apply" },
    { "'a' < 1", "does not apply" },
    { "1 && true", "does not apply" },
    { "quantity('1') > quantity('0')", "does not apply" },
    { "quantity('1') == 1", "does not apply" },
    { "x.none", "no such key" },
    { "[1][-1]", "no such key" },
    { "1 / 0 == 1 || false", "zero" },
    { "[0, 1].exists_one(i, 1 / i == 1)", "zero" },
    { "{'a': 1, 'a': 2}", "repeated key" },
    { "quantity('1 GB')", "malformed" },
    { "semver('1')", "semantic version" },
};

/* Kubernetes may find a value for these. */
static const struct row limits[] = {
    { "quantity('900Ei')", "too large" },
    { "string(1.5)", "string()" },
    { "1 / 0 == 1 || 'a'.matches(r'[\\pL]')", "regular expression" },
    { "'a'.matches('(a)\\\\1')", "regular expression" },
    { "'a'.matches('(a{60}){60}')", "regular expression" },
    { TIMES_TEN(TIMES_TEN(TIMES_TEN(TIMES_TEN(TIMES_TEN(TIMES_TEN(TIMES_TEN("true"))))))) " || true", "cost limit" },
};

static const struct row refusals[] = {
    { "'a'.split(',')", "the function split" },
    { "size(1, 2)", "the function size" },
    { "has(x['a'])", "the function has" },
    { "y", "the name y" },
    { "[1].all(i, true) && i", "the name i" },
    { "b'a'", "the name b" },
    { "1 +", "incomplete" },
    { "", "incomplete" },
    { "1 = 2", "the syntax at = 2" },
    { "'a", "not closed" },
    { "'\\q'", "escape" },
    { "9223372036854775808", "too large" },
};
/* clang-format on */

static void check_result(const struct row *row, bool is_unsupported)
{
    const struct cel_value members[] = { cel_text(CEL_STRING, "size"), cel_number(CEL_INT, 8) };
    struct arena arena = { 0 };
    struct error err = { 0 };
    const struct cel_node *program = cel_compile(row->expression, "x", &arena, &err);
    assert_string_equal(err.message, "");
    struct cel_value result =
        cel_evaluate(program, cel_items(CEL_MAP, members, 2), read_cel_quantity, &arena);
    assert_int_equal(result.type, row->cause ? CEL_ERROR : CEL_BOOL);
    if (row->cause)
        assert_contains(result.text, row->cause);
    else
        assert_true(result.integer);
    assert_int_equal(result.is_unsupported, is_unsupported);
    arena_release(&arena);
}

static void check_value(void **state)
{
    check_result(*state, false);
}

static void check_limit(void **state)
{
    check_result(*state, true);
}

static void check_refusal(void **state)
{
    const struct row *row = *state;
    struct arena arena = { 0 };
    struct error err;
    assert_null(cel_compile(row->expression, "x", &arena, &err));
    assert_contains(err.message, row->cause);
    arena_release(&arena);
}

/* Each expression is repeated. */
static const struct row repetitions[] = {
    { "(", "nested too deeply" },
    { "x.", "nested too deeply" },
    { "1 + ", "nested too deeply" },
    { "            ", "10 KiB" },
};

static void check_repetition(void **state)
{
    const struct row *row = *state;
    struct text text = { 0 };
    for (int i = 0; i < 1000; i++)
        text_format(&text, "%s", row->expression);
    check_refusal(&(void *){ &(struct row){ text_string(&text), row->cause } });
    text_release(&text);
}

int main(void)
{
    int failures =
        RUN_TABLE(truths, check_value) + RUN_TABLE(errors, check_value) + RUN_TABLE(limits, check_limit);
    return failures + RUN_TABLE(refusals, check_refusal) + RUN_TABLE(repetitions, check_repetition) != 0;
}
