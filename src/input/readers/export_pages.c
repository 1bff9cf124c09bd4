#include "input/readers/export_pages.h"

#include "base/text.h"

/* The APIs of CloudWatch, Google Cloud Logging and Kubernetes, and the AWS CLI with --max-items. */
static const struct {
    const char *list, *token;
} paged[] = {
    { "events", "nextToken" },
    { "events", "NextToken" },
    { "entries", "nextPageToken" },
    { "items", "metadata.continue" },
};

/* CloudWatch Logs Insights and Elasticsearch, which say how many records matched. */
static const struct {
    const char *list, *total;
} counted[] = {
    { "results", "statistics.recordsMatched" },
    { "hits.hits", "hits.total.value" },
};

enum export_page export_page_of(struct value record, size_t events, const char **sign)
{
    enum export_page page = NOT_A_PAGE;
    for (size_t i = 0; i < ARRAY_LEN(paged); i++) {
        if (value_type(value_at(record, paged[i].list)) != VALUE_LIST)
            continue;
        *sign = paged[i].token;
        if (*text_at(record, *sign))
            return PAGE_HAS_NEXT;
        page = PAGE_IS_LAST;
    }
    for (size_t i = 0; i < ARRAY_LEN(counted); i++) {
        *sign = counted[i].total;
        if (value_integer(value_at(record, *sign), 0) >
            (int64_t)MAX(events, value_length(value_at(record, counted[i].list))))
            return PAGE_IS_CUT;
    }
    *sign = "PartialError"; /* Azure Log Analytics */
    return same(text_at(record, "error.code"), *sign) ? PAGE_IS_CUT : page;
}
