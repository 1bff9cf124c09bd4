/* priority_class.c - PriorityClass
 *
 * podsim keeps its value, globalDefault and preemptionPolicy, to set the priority of pods as admission
 * does. */
#include "decode/kinds/scheduling/priority_class.h"

/* clang-format off */
const struct field priority_class_fields[] = {
    INTEGER("value"), FLAG("globalDefault"), TEXT("preemptionPolicy"), DROP("apiVersion kind metadata description"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct priority_class *class = ARENA_NEW(&decoder->catalog->arena, struct priority_class, 1);
    class->value = decode_integer(decoder, value, "value", 0, INT32_MIN, INT32_MAX);
    class->global_default = value_flag(value_at(value, "globalDefault"));
    class->never_preempts =
        decode_choice(decoder, value, "preemptionPolicy", "PreemptLowerPriority Never", 0);
    return class;
}

const struct kind_type priority_class_kind = {
    .name = "PriorityClass",
    .group = "scheduling.k8s.io",
    .resource = "priorityclasses",
    .fields = priority_class_fields,
    .decode = decode,
};
