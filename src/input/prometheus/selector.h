/* selector.h - --selector: label matchers in PromQL's form, which pick one cluster's series */
#ifndef INPUT_PROMETHEUS_SELECTOR_H
#define INPUT_PROMETHEUS_SELECTOR_H

#include "format/sample_sink.h"

/* A zeroed selector matches every series. */
struct series_selector {
    VEC(struct label_matcher *) matchers;
};

/* Add the matchers of a text such as cluster="prod",region=~"eu.*".  Braces and quotes are optional.  Return
 * 0, or -1 with err set. */
int series_selector_add(struct series_selector *selector, const char *text, struct error *err);
void series_selector_release(struct series_selector *selector);

bool series_selector_matches(const struct series_selector *selector, const series_labels *labels);

/* A label of the selector that tells a cluster's own objects apart, such as namespace; or NULL. */
const char *series_selector_object_label(const struct series_selector *selector);

/* Append each matcher as PromQL, after a comma. */
void series_selector_write(const struct series_selector *selector, struct text *query);

#endif
