/* Any bytes as a device selector, which is evaluated, and anonymized. */
#include "format/cel/cel.h"

#include "decode/kinds/devices/selectors.h"
#include "input/history/anonymize_cel.h"
#include "tests/fuzz/fuzz.h"

static const char *mask(void *context, const char *name)
{
    (void)context;
    return *name ? "x1" : "";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct cel_value members[] = { cel_text(CEL_STRING, "driver"),
                                         cel_text(CEL_STRING, "gpu.x"),
                                         cel_text(CEL_STRING, "attributes"),
                                         { .type = CEL_MAP, .has_empty_default = true } };
    struct arena arena = { 0 };
    struct error err = { 0 };
    const char *expression = arena_copy(&arena, size ? (const char *)data : "", size);
    const struct cel_node *program = cel_compile(expression, "device", &arena, &err);
    assert(program || *err.message);
    if (program) {
        assert(cel_is_condition(program, &device_variable, &err) || *err.message);
        struct cel_value result =
            cel_evaluate(program, cel_items(CEL_MAP, members, ARRAY_LEN(members)), read_cel_quantity, &arena);
        assert(result.type != CEL_ERROR || *result.text);
    }
    struct text masked = { 0 };
    mask_cel(&(struct cel_masking){ .mask = mask }, NULL, expression, &masked);
    assert(!strstr(text_string(&masked), "secret"));
    text_release(&masked);
    arena_release(&arena);
    return 0;
}
