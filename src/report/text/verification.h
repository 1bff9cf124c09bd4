/* verification.h - a verification, for people and for programs */
#ifndef REPORT_TEXT_VERIFICATION_H
#define REPORT_TEXT_VERIFICATION_H

#include <stdio.h>

#include "analysis/verify/verify.h"

void print_verification(FILE *out, const struct verification *verification, const char *policy);
void print_verification_json(FILE *out, const struct verification *verification);

#endif
