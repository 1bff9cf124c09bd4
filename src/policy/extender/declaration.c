#include "policy/extender/declaration.h"

const struct setting_type extender_latency_setting = {
    .key = "extenders.latency",
    .unit = SETTING_DURATION,
    .fallback = 2000,
    .least = 1,
    .most = HOUR,
    .help = "the simulated time that one call to a scheduler extender takes",
};

const struct setting_type skip_extenders_setting = {
    .key = "extenders.skip",
    .unit = SETTING_FLAG,
    .fallback = 0,
    .most = 1,
    .help = "schedule without calling any scheduler extender, and warn about each extender that is skipped",
};

void extender_answers_release(void *answers)
{
    EACH (answer, *(extender_answers *)answers)
        free(answer->json);
    vec_release(*(extender_answers *)answers);
}

static void write_answers(struct table_writer *writer, const struct run *run, const void *answers)
{
    (void)run;
    EACH (answer, *(const extender_answers *)answers)
        table_add_row(writer, integer_cell(answer->pod), time_cell(answer->time), text_cell(answer->extender),
                      text_cell(answer->verb), text_cell(answer->json));
}

static const struct table_type tables[] = {
    { "extender_answers", "pod_id INTEGER, time_s REAL, extender TEXT, verb TEXT, answer TEXT",
      write_answers },
    { 0 },
};

static const struct setting_type *const settings[] = {
    &extender_latency_setting,
    &skip_extenders_setting,
    NULL,
};

const struct declaration extender_declaration = {
    .settings = settings,
    .run_state_size = sizeof(extender_answers),
    .release_run_state = extender_answers_release,
    .tables = tables,
};
