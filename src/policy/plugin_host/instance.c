/* instance.c - start and release an instance, read its arguments, and carry out its replies and actions */
#include "policy/plugin_host/instance.h"

#include <math.h>

#include "policy/kube/framework/loop.h"

static void flatten(json_t *flat, struct text *path, struct value value)
{
    struct brief room;
    size_t stem = path->len;
    size_t position = 0;
    if (value_exists(value) && value_type(value) != VALUE_LIST && value_type(value) != VALUE_OBJECT)
        json_object_set_new_nocheck(flat, text_string(path), json_string_nocheck(value_scalar(value, &room)));
    EACH_CHILD (child, value) {
        path->len = stem;
        if (value_type(value) == VALUE_LIST)
            text_format(path, "%s%zu", stem ? "." : "", position++);
        else
            text_format(path, "%s%s", stem ? "." : "", child.key);
        flatten(flat, path, child.value);
    }
}

static json_t *flat_args(const char *text)
{
    struct parser *parser = parser_create();
    struct text path = { 0 };
    struct value root;
    json_t *flat = json_object();
    if (!parser_parse(parser, text, &root))
        flatten(flat, &path, root);
    json_object_del(flat, "apiVersion");
    json_object_del(flat, "kind");
    text_release(&path);
    parser_destroy(parser);
    return flat;
}

void instance_start(podsim_call *call, const struct loaded_plugin *plugin, const char *args,
                    const struct cluster *cluster, struct run *run)
{
    static const unsigned reads_by_dependence[] = { [PODSIM_DEPENDS_ON_ANYTHING] = READS_EVERYTHING,
                                                    [PODSIM_DEPENDS_ON_NODE] = READS_NODE_RULES,
                                                    [PODSIM_DEPENDS_ON_USAGE] = READS_USAGE };
    *call = (podsim_call){ .plugin = plugin,
                           .cluster = cluster,
                           .run = run,
                           .reads = READS_EVERYTHING,
                           .declared_reads = reads_by_dependence[plugin->stages.depends_on],
                           .args = flat_args(args) };
    call->unread_args = json_copy(call->args);
    if (!plugin->library)
        run_fail(run,
                 "the run used the plugin %s, but podsim loads only plugins that the command line names; add "
                 "--plugin %s",
                 plugin->stages.name, plugin->file);
    if (json_object_get(call->args, WITHHELD_ARGUMENTS))
        run_fail(run,
                 "the arguments of the plugin %s hold text, which results do not store because it may be "
                 "secret, and the policy's files have changed or moved; put them back, or replay again",
                 plugin->stages.name);
    if (plugin->differs)
        notes_count(&run->notes, NOTE_WARNING, "",
                    "the plugin file %s is not the build that the run used, so its answers may differ; give "
                    "--plugin the original build",
                    plugin->file);
    if (plugin->stages.create && !run->failed)
        call->state = plugin->stages.create(call);
    for (void *unread = json_object_iter(call->unread_args); unread;
         unread = json_object_iter_next(call->unread_args, unread))
        notes_count(&run->notes, NOTE_WARNING, json_object_iter_key(unread),
                    "arguments of the plugin %s were not read when the plugin was created, so they may have "
                    "no effect; check their spelling",
                    plugin->stages.name);
}

void instance_release(void *state)
{
    podsim_call *call = state;
    if (call->state && call->plugin->stages.destroy)
        call->plugin->stages.destroy(call->state);
    json_decref(call->args);
    json_decref(call->unread_args);
    text_release(&call->reason);
    reasons_release(&call->reasons);
    map_release(&call->failed_binds);
    map_release(&call->victims);
    vec_release(call->nodes);
    vec_release(call->pods);
    vec_release(call->gpu_room);
    vec_release(call->gpu_numbers);
    symbols_release(&call->names);
}

void *podsim_state(podsim_call *call)
{
    return call->state;
}

const char *podsim_arg(podsim_call *call, const char *key)
{
    json_object_del(call->unread_args, key);
    return json_string_value(json_object_get(call->args, key));
}

double podsim_arg_number(podsim_call *call, const char *key, double fallback)
{
    const char *text = podsim_arg(call, key);
    double number;
    if (text && parse_real(text, &number))
        return number;
    if (text)
        podsim_fail(call, "its argument %s is \"%s\"; write a number", key, text);
    return fallback;
}

void podsim_fail(podsim_call *call, const char *format, ...)
{
    struct text message = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&message, format, args);
    va_end(args);
    run_fail(call->run, "the plugin %s failed: %s", call->plugin->stages.name, text_string(&message));
    text_release(&message);
}

static podsim_status refusal(podsim_call *call, podsim_status status, const char *reason)
{
    text_reset(&call->reason);
    if (reason)
        text_append(&call->reason, reason, strlen(reason));
    return status;
}

podsim_status podsim_unschedulable(podsim_call *call, const char *reason)
{
    return refusal(call, PODSIM_UNSCHEDULABLE, reason);
}

podsim_status podsim_unresolvable(podsim_call *call, const char *reason)
{
    return refusal(call, PODSIM_UNRESOLVABLE, reason);
}

podsim_status podsim_wait(podsim_call *call, double at_most_seconds)
{
    const double longest = 15 * 60; /* upstream's limit, in seconds */
    call->permit_timeout = llround(fmin(fmax(at_most_seconds, 0), longest) * (double)SECOND);
    return PODSIM_WAIT;
}

static bool may_act(podsim_call *call, bool allowed, const char *function)
{
    if (!allowed)
        podsim_fail(call, "it called %s from a stage that may not call it; see podsim-plugin(3)", function);
    return !call->run->failed;
}

void podsim_allow(podsim_call *call, podsim_pod pod)
{
    if (may_act(call, call->loop, __func__))
        loop_allow(call->loop, pod.id);
}

void podsim_reject(podsim_call *call, podsim_pod pod)
{
    if (may_act(call, call->loop, __func__))
        loop_reject(call->loop, pod.id,
                    (struct rejection){ .reason = { CAUSE_CONSTRAINT, call->plugin->stages.name, NEVER } });
}

bool podsim_evict(podsim_call *call, podsim_pod pod)
{
    const struct pod *state = cluster_pod(call->cluster, pod.id);
    return may_act(call, call->evict, __func__) && state->shape && state->node != NONE &&
           !state->terminating && call->evict(call->evict_context, pod.id);
}
