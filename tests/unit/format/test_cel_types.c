/* test_cel_types.c - the selectors that kube-apiserver v1.34.3 accepted and refused in a DeviceClass */
#include "decode/kinds/devices/selectors.h"
#include "tests/support/unit.h"

struct row {
    const char *expression;
};

/* clang-format off */
static const struct row accepted[] = {
    { "device.driver == 'a'" },
    { "has(device.driver)" },
    { "device.attributes['a'].b" },
    { "device.attributes.a.b == 1" },
    { "device.attributes['a'].b.c == 1" },
    { "device.attributes['a'].b + 1 == 2" },
    { "device.attributes['a'].b + device.attributes['a'].c == 'a'" },
    { "device.attributes['a'].b.isGreaterThan(semver('1.0.0'))" },
    { "device.attributes['a'].b.major() == 1" },
    { "device.attributes['a'].b.matches('^a')" },
    { "device.attributes['a'].b.lowerAscii().contains('a')" },
    { "device.attributes['a'].b in ['a', 'b']" },
    { "'a' in device.attributes['a'].b" },
    { "'a' in device.attributes['a']" },
    { "device.driver in []" },
    { "device.driver in [device.attributes['a'].b, device.attributes['a'].c]" },
    { "{'a': 1}.a == 1" },
    { "[[1], []].size() == 2" },
    { "device.capacity['a'].memory == quantity('1Gi')" },
    { "device.capacity['a'].memory.compareTo(quantity('1Gi')) >= 0" },
    { "device.capacity['a'].memory.add(1).isInteger()" },
    { "sign(device.capacity['a'].memory) == 1" },
    { "device.capacity['a'].memory.asApproximateFloat() > 1" },
    { "1 < 1.0" },
    { "1u < 1" },
    { "dyn(1) == 'a'" },
    { "!device.attributes['a'].b" },
    { "device.attributes['a'].b && true" },
    { "(true ? device.attributes['a'].b : 'a') == 1" },
    { "true ? device.attributes['a'].b : false" },
    { "device.attributes['a'].?b.orValue(false)" },
    { "device.attributes['a'].?b.orValue(1) == 'a'" },
    { "device.attributes['a'].?b.value()" },
    { "device.attributes['a'].?b.hasValue()" },
    { "device.attributes[?'a'].b.hasValue()" },
    { "device.capacity['a'].?memory.orValue(quantity('0')).isInteger()" },
    { "device.?driver.orValue('') == ''" },
    { "device.attributes['a'].b == null" },
    { "device.capacity['a'].b != null" },
    { "device != null" },
    { "size(device.attributes) == 1" },
    { "device.attributes.exists(k, device.attributes[k].exists(j, j == 'a'))" },
    { "device.attributes.exists(k, device.attributes.exists(j, device.attributes.exists(l, l == k)))" },
    { "device.attributes.map(k, size(k))[0] == 1" },
    { "cel.bind(a, device.attributes['a'], a.b && a.c)" },
    { "cel.bind(a, device.attributes['a'], a.b)" },
    { "int(device.driver) == 1" },
    { "string(1.5) == 'a'" },
    { "false < true" },
    { "[].all(x, x)" },
    { "{}.a == 1" },
};

static const struct row refused[] = {
    { "device.driver != 1" },
    { "device.drivers == 'a'" },
    { "has(device.drivers)" },
    { "device['driver'] == 'a'" },
    { "device.driver" },
    { "device.attributes['a']" },
    { "device.attributes[1].b == 1" },
    { "device.attributes['a'].b + 1" },
    { "device.attributes['a'].b + 1 == 'a'" },
    { "device.attributes['a'].b.isGreaterThan('1.0.0')" },
    { "device.attributes['a'].b.exists(x, x == 1)" },
    { "1 in device.attributes['a']" },
    { "device.driver in [1, 2]" },
    { "device.driver in ['a', 1]" },
    { "device.driver in [device.attributes['a'].b, 'a']" },
    { "device.driver in [dyn(1), 'a']" },
    { "{'a': 1, 'b': 'c'}.a == 1" },
    { "[[1], ['a']].size() == 2" },
    { "device.capacity['a'].memory > quantity('1Gi')" },
    { "device.capacity['a'].memory >= 1" },
    { "device.capacity['a'].memory == '1Gi'" },
    { "device.capacity['a'].memory != '1Gi'" },
    { "device.capacity['a'].memory.compareTo('1Gi') >= 0" },
    { "device.capacity['a'].memory.compareTo(quantity('1Gi'))" },
    { "device.capacity['a'].memory.isLessThan(semver('1.0.0'))" },
    { "device.capacity['a'].memory.asApproximateFloat() == 1" },
    { "device.capacity['a'].memory.value == 1" },
    { "1 == 1.0" },
    { "1 + 1.0 > 0" },
    { "1.0 % 2.0 > 0.0" },
    { "-1u > 0u" },
    { "dyn(true)" },
    { "true || 1" },
    { "!device.driver" },
    { "(true ? 1 : 'a') == 1" },
    { "(1 ? 1 : 2) == 1" },
    { "device.attributes['a'].?b == 1" },
    { "device.capacity['a'].?memory.orValue(0) == 0" },
    { "device.driver.orValue('') == ''" },
    { "device.driver == null" },
    { "device.attributes['a'] == null" },
    { "size(device) == 1" },
    { "size(1) == 1" },
    { "device.exists(k, true)" },
    { "device.driver.exists(k, true)" },
    { "device.attributes.exists(k, k == 1)" },
    { "device.attributes.exists(k, k)" },
    { "device.attributes.exists(k, device.attributes.exists(j, device.attributes.exists(l, device.attributes.exists(m, l == k))))" },
    { "device.attributes.map(k, size(k))[0] == 'a'" },
    { "device.attributes.filter(k, true)['a'] == 'a'" },
    { "[1][0u] == 1" },
    { "([1] + [2])[0] == 'a'" },
    { "([1] + ['a']).size() == 2" },
    { "cel.bind(a, device.driver, a > 1)" },
    { "int(true) == 1" },
    { "double(true) == 1.0" },
    { "semver('1', 1) == semver('1.0.0')" },
    { "semver('1.0.0') < semver('2.0.0')" },
    { "[1] < [2]" },
};
/* clang-format on */

static struct error check_types(const struct row *row)
{
    struct arena arena = { 0 };
    struct error err = { 0 };
    const struct cel_node *program = cel_compile(row->expression, "device", &arena, &err);
    assert_non_null(program);
    bool is_condition = cel_is_condition(program, &device_variable, &err);
    assert_int_equal(is_condition, !*err.message);
    arena_release(&arena);
    return err;
}

static void check_accepted(void **state)
{
    struct error err = check_types(*state);
    assert_string_equal(err.message, "");
}

static void check_refused(void **state)
{
    struct error err = check_types(*state);
    assert_string_not_equal(err.message, "");
}

int main(void)
{
    return RUN_TABLE(accepted, check_accepted) + RUN_TABLE(refused, check_refused) != 0;
}
