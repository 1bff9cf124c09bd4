/* Any text as a policy, as a table of prices, and as each of the small things that users type. */
#include <stdio.h>
#include <unistd.h>

#include "analysis/common/rule.h"
#include "decode/prices.h"
#include "decode/selector_text.h"
#include "format/cron.h"
#include "policy/component/policy.h"
#include "tests/fuzz/fuzz.h"

static void parse_small_things(const char *text, struct catalog *catalog)
{
    struct error err;
    struct decoder decoder;
    struct rule rule;
    struct cron cron;
    int64_t number;
    if (quantity_parse(text, &number, &err) == 0)
        assert(number >= 0 && number <= LARGEST_QUANTITY);
    if (duration_parse(text, &number, &err) == 0)
        assert(number >= 0 && number <= LONGEST);
    if (cron_parse(text, &cron, &err) == 0)
        assert(cron_next(&cron, HOUR, 1000 * HOUR) > HOUR);
    timestamp_parse(text, &number);
    rule_parse(text, &rule, &err);
    rule_parse_relative(text, &rule, &err);
    decoder_init(&decoder, catalog, &err);
    struct selector selector = decode_selector_text(&decoder, "selector", text);
    selector_matches(&selector, catalog_labels(catalog, catalog_intern(catalog, "a=1,b=c")));
    decoder_release(&decoder);
}

/* The readers take paths.  The file has a folder to itself, since `use` names files beside it. */
static void read_as_file(const uint8_t *data, size_t size, bool may_hold_prices, struct trace *trace)
{
    struct error err;
    price_list prices;
    char folder[] = P_tmpdir "/podsim-fuzz-XXXXXX";
    char path[sizeof folder + sizeof "/fuzz"];
    if (!mkdtemp(folder))
        abort();
    snprintf(path, sizeof path, "%s/fuzz", folder);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    if (may_hold_prices)
        prices_read_file(&trace->catalog, path, &prices, &err);
    /* No plugin is granted, and only a run calls an extender. */
    policy_destroy(policy_load(path, NULL, 0, (struct permissions){ 0 }, trace, &err));
    unlink(path);
    rmdir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct trace *trace = trace_create();
    parse_small_things(text, &trace->catalog);
    read_as_file(data, size, strcasestr(text, "price"), trace);
    trace_destroy(trace);
    free(text);
    return 0;
}
