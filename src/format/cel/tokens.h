/* tokens.h - split an expression of CEL into names, literals and operators */
#ifndef FORMAT_CEL_TOKENS_H
#define FORMAT_CEL_TOKENS_H

#include "format/cel/cel.h"

enum cel_token_type { CEL_TOKEN_END, CEL_TOKEN_NAME, CEL_TOKEN_LITERAL, CEL_TOKEN_OPERATOR };

struct cel_token {
    enum cel_token_type type;
    const char *start, *end;
    /* A name or an operator as a STRING, or a literal's value, which is an ERROR if it cannot be read.  An
     * INT holds its digits in `natural`, so that a minus sign can precede 2^63. */
    struct cel_value value;
};

/* The first token at or after `text`.  White space and comments are skipped. */
struct cel_token cel_next_token(const char *text, struct arena *arena);

/* Whether the token is this name or operator. */
bool cel_token_is(struct cel_token token, const char *text);

#endif
