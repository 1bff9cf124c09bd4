#include "analysis/advise/trial.h"

#include <errno.h>
#include <stdio.h>

#include "input/load.h"

void remedy_policy_with_paths(const struct remedy *remedy, const char *const *paths, struct text *spec)
{
    char *parts = mem_string(remedy->policy);
    for (char *rest = parts; rest;) {
        const char *part = strsep(&rest, ",");
        const char *path = part;
        for (size_t i = 0; i < MOST_POLICY_FILES && remedy->files[i].name; i++)
            path = same(part, remedy->files[i].name) ? paths[i] : path;
        text_format(spec, "%s%s", path, rest ? "," : "");
    }
    free(parts);
}

struct policy *remedy_load_policy(const struct advice_request *request, const struct remedy *remedy,
                                  struct trace *trace)
{
    if (!remedy || !remedy->policy)
        return request->load_policy(request->context, trace, request->policy_name);

    FILE *files[MOST_POLICY_FILES] = { 0 };
    struct brief names[MOST_POLICY_FILES];
    const char *paths[MOST_POLICY_FILES] = { 0 };
    int status = 0;
    for (size_t i = 0; i < MOST_POLICY_FILES && remedy->files[i].name && status == 0; i++) {
        files[i] = tmpfile();
        if (!files[i] || fputs(remedy->files[i].text, files[i]) < 0 || fflush(files[i]))
            status = error_set(request->err, "cannot write a temporary file: %s", strerror(errno));
        else
            snprintf(names[i].text, sizeof names[i].text, "/dev/fd/%d", fileno(files[i]));
        paths[i] = names[i].text;
    }
    struct text spec = { 0 };
    if (status == 0)
        remedy_policy_with_paths(remedy, paths, &spec);
    struct policy *policy = status ? NULL : request->load_policy(request->context, trace, text_string(&spec));
    for (size_t i = 0; i < MOST_POLICY_FILES; i++)
        if (files[i])
            fclose(files[i]);
    text_release(&spec);
    return policy;
}

int trial_prepare(struct advice_trial *trial, const struct adviser *adviser, const struct remedy *remedy,
                  const struct trial_what_ifs *what_ifs)
{
    const struct advice_request *request = adviser->request;
    trial->is_unchanged = !what_ifs && !(remedy && (remedy->patch || remedy->policy));
    trial->trace =
        trace_with_manifests(request->trace, remedy ? remedy->patch : NULL, request->ignored, request->err);
    if (!trial->trace || request->prepare_trace(request->context, trial->trace))
        return -1;
    for (enum what_if kind = 0; what_ifs && kind < WHAT_IFS; kind++)
        if (what_ifs->of[kind] && what_if_apply(trial->trace, kind, what_ifs->of[kind], request->err))
            return -1;
    trial->policy = remedy_load_policy(request, remedy, trial->trace);
    return trial->policy ? 0 : -1;
}

int trial_run(struct advice_trial *trial, const struct adviser *adviser, usec until)
{
    const struct advice_request *request = adviser->request;
    struct replay_options options = {
        .seed = request->seed, .until = until, .may_lack_pods = true, .progress = request->progress
    };
    adviser->findings->replays++;
    run_destroy(trial->run);
    trial->run = policy_run(trial->policy, trial->trace, &options, request->err);
    return trial->run ? 0 : -1;
}

void trial_release(struct advice_trial *trial)
{
    run_destroy(trial->run);
    policy_destroy(trial->policy);
    trace_destroy(trial->trace);
    *trial = (struct advice_trial){ 0 };
}
