/* verify.c - podsim verify */
#include "cli/inputs.h"
#include "cli/loaded_inputs.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/what_ifs.h"
#include "report/text/verification.h"

/* A recording of a real scheduler has lines of the same form, and cannot be made again.  The space after the
 * first brace marks a file as podsim's own. */
#define SIGNATURE "{ \"pod\": "

struct decisions {
    FILE *file;
    bool has_begun;
};

static void write_decision(void *context, json_t *decision)
{
    struct decisions *decisions = context;
    fputs(decisions->has_begun ? "{" : "{ ", decisions->file);
    decisions->has_begun = true;
    json_dumpf(decision, decisions->file, JSON_REAL_PRECISION(15) | JSON_EMBED);
    fputs("}\n", decisions->file);
    json_decref(decision);
}

static int print_and_check(struct invocation *call, const struct loaded_inputs *loaded,
                           const struct verification *verification)
{
    bool output_is_taken = same(flag_text(call, "decisions", ""), "-");
    progress_bar_clear(&call->progress);
    if (flag_given(call, "json"))
        print_verification_json(output_is_taken ? stderr : stdout, verification);
    else
        print_verification(output_is_taken ? stderr : stdout, verification, loaded->policy_name);
    struct metrics metrics = verification_metrics(verification);
    bool has_omissions = notes_have_omission(&loaded->trace->reading_notes) ||
                         notes_have_omission(&loaded->trace->history_notes);
    metrics_add(&metrics, has_omissions, "omissions");
    int status = check_rules(call, &metrics);
    metrics_release(&metrics);
    return status;
}

static int verify_loaded(struct invocation *call, const struct loaded_inputs *loaded,
                         struct verify_options *options)
{
    const char *path = flag_text(call, "decisions", NULL);
    FILE *decisions = path ? output_open(call, path, SIGNATURE) : NULL;
    if (path && !decisions)
        return -1;
    options->on_decision = decisions ? write_decision : NULL;
    struct decisions written = { decisions, false };
    options->context = &written;
    struct verification verification;
    int status = verify(loaded->policy, loaded->trace, options, &verification, &call->err)
                     ? error_place(&call->err, "%s", loaded->inputs)
                     : 0;
    if (decisions && status)
        output_discard(decisions);
    else if (decisions)
        status = output_close(call, path, decisions);
    if (status == 0)
        status = print_and_check(call, loaded, &verification);
    verification_release(&verification);
    return status;
}

static int run_verify(struct invocation *call)
{
    struct verify_options options = { .seeds = 5, .progress = call->progress };
    if (flag_integer(call, "seeds", 0, 10000, &options.seeds) || check_rules(call, NULL))
        return -1;
    struct loaded_inputs loaded;
    int status = loaded_inputs_load(&loaded, call) ? -1 : verify_loaded(call, &loaded, &options);
    loaded_inputs_release(&loaded);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "INPUT...",
    .purpose = "Compare a policy's decisions with the recorded ones, and find avoidable waits",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            { "instance-types", 0, "FILE",
              "the types of node that Karpenter could launch, with their prices" },
            PRICES_FLAG,
            FROM_FLAG,
            { "decisions", 0, "FILE", "write podsim's scores and messages, a line for each decision" },
            FORCE_FLAG,
            { "seeds", 0, "N", "replays whose waits are compared with the recording (default: 5)" },
            { "json", 0, NULL, "print one JSON object" },
            { "fail-if", 0, "RULE", "exit with 1 if a rule such as 'avoidable > 0' holds" },
            { 0 },
        },
    .examples = "  podsim verify audit.log.gz -p scheduler.yaml\n"
                "  podsim verify audit.log.gz --fail-if 'avoidable > 0'\n",
    .run = run_verify,
};
