/* priority_class.h - the fields of a PriorityClass, which Kueue's WorkloadPriorityClass shares */
#ifndef DECODE_KINDS_SCHEDULING_PRIORITY_CLASS_H
#define DECODE_KINDS_SCHEDULING_PRIORITY_CLASS_H

#include "decode/decode.h"

extern const struct field priority_class_fields[];

#endif
