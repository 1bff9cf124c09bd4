#include "format/evaluation.h"

#include "base/text.h"

json_t *expression_fail(struct evaluation *evaluation, const char *format, ...)
{
    if (evaluation->failed)
        return NULL;
    struct text message = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&message, format, args);
    va_end(args);
    error_format(evaluation->err, "%s", text_string(&message));
    text_release(&message);
    evaluation->failed = true;
    return NULL;
}
