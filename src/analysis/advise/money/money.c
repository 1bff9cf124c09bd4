#include "analysis/advise/money/money.h"

static int run_checks(struct adviser *adviser)
{
    static const struct {
        const char *name;
        void (*run)(struct ledger *ledger);
    } checks[] = {
        { "spare-nodes", check_spare_nodes },
        { "pinned-nodes", check_pinned_nodes },
        { "requests", check_oversized_requests },
        { "instance-types", check_cheaper_types },
    };
    if (adviser->baseline->pods.len == 0) {
        findings_looked_at(adviser->findings,
                           "no pods in the input, so no way to tell which nodes are needed");
        return 0;
    }
    struct ledger ledger;
    int status = ledger_open(&ledger, adviser);
    for (size_t i = 0; i < ARRAY_LEN(checks) && status == 0; i++) {
        adviser->findings->check = checks[i].name;
        checks[i].run(&ledger);
    }
    ledger_release(&ledger);
    return status;
}

const struct check money_check = { "money", run_checks };
