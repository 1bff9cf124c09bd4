/* sizing.h - the answer of podsim size, with what sets it and the curves that it searched */
#ifndef REPORT_TEXT_SIZING_H
#define REPORT_TEXT_SIZING_H

#include <stdio.h>

#include "analysis/size/size.h"

/* `target` is the rules as they were typed. */
void print_sizing(FILE *out, const struct size_request *request, const struct sizing *sizing,
                  const char *target);
void print_sizing_json(FILE *out, const struct size_request *request, const struct sizing *sizing);

#endif
