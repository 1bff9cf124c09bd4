/* selectors.h - CEL selectors of devices, and the value `device` that they test */
#ifndef DECODE_KINDS_DEVICES_SELECTORS_H
#define DECODE_KINDS_DEVICES_SELECTORS_H

#include "decode/decode.h"
#include "format/cel/cel.h"
#include "model/devices/specs.h"

extern const struct field device_selector_fields[];

/* The type of `device`. */
extern const struct cel_declared device_variable;

device_selectors decode_device_selectors(struct decoder *decoder, struct value list);

/* `device` is an entry of a slice's devices. */
const struct cel_value *decode_device_facts(struct decoder *decoder, sym driver, struct value device);

/* A cel_quantity_reader. */
bool read_cel_quantity(const char *text, int64_t *milli);

#endif
