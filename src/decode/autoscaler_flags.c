#include "decode/autoscaler_flags.h"

#include <ctype.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/vec.h"

#define PROGRAM "cluster-autoscaler"
#define SEPARATORS " \t\r\n\\"

static const struct autoscaler_flag flags[] = {
    { "balance-similar-node-groups", FLAG_BOOLEAN, "autoscaler.balanceSimilarNodeGroups" },
    { "blocking-system-pod-distruption-timeout", FLAG_VALUE, "autoscaler.systemPodTimeout" },
    { "expendable-pods-priority-cutoff", FLAG_VALUE, "autoscaler.expendablePodsPriorityCutoff" },
    { "frequent-loops-enabled", FLAG_BOOLEAN, "autoscaler.frequentLoopsEnabled" },
    { "ignore-daemonsets-utilization", FLAG_BOOLEAN, "autoscaler.ignoreDaemonSetsUtilization" },
    { "ignore-mirror-pods-utilization", FLAG_BOOLEAN, "autoscaler.ignoreMirrorPodsUtilization" },
    { "max-bulk-soft-taint-count", FLAG_VALUE, "autoscaler.maxBulkSoftTaintCount" },
    { "max-drain-parallelism", FLAG_VALUE, "autoscaler.maxDrainParallelism" },
    { "max-empty-bulk-delete", FLAG_VALUE, "autoscaler.maxEmptyBulkDelete" },
    { "max-graceful-termination-sec", FLAG_VALUE, "autoscaler.maxGracefulTerminationSec" },
    { "max-nodes-total", FLAG_VALUE, "autoscaler.maxNodesTotal" },
    { "max-pod-eviction-time", FLAG_VALUE, "autoscaler.maxPodEvictionTime" },
    { "max-scale-down-parallelism", FLAG_VALUE, "autoscaler.maxEmptyBulkDelete" },
    { "max-total-unready-percentage", FLAG_VALUE, "autoscaler.maxTotalUnreadyPercentage" },
    { "new-pod-scale-up-delay", FLAG_VALUE, "autoscaler.newPodScaleUpDelay" },
    { "node-delete-delay-after-taint", FLAG_VALUE, "autoscaler.nodeDeleteDelayAfterTaint" },
    { "ok-total-unready-count", FLAG_VALUE, "autoscaler.okTotalUnreadyCount" },
    { "scale-down-delay-after-add", FLAG_VALUE, "autoscaler.scaleDownDelayAfterAdd" },
    { "scale-down-delay-after-delete", FLAG_VALUE, "autoscaler.scaleDownDelayAfterDelete" },
    { "scale-down-delay-after-failure", FLAG_VALUE, "autoscaler.scaleDownDelayAfterFailure" },
    { "scale-down-delay-type-local", FLAG_BOOLEAN, "autoscaler.scaleDownDelayTypeLocal" },
    { "scale-down-enabled", FLAG_BOOLEAN, "autoscaler.scaleDownEnabled" },
    { "scale-down-gpu-utilization-threshold", FLAG_VALUE, "autoscaler.scaleDownGpuUtilizationThreshold" },
    { "scale-down-unneeded-time", FLAG_VALUE, "autoscaler.scaleDownUnneededTime" },
    { "scale-down-unready-enabled", FLAG_BOOLEAN, "autoscaler.scaleDownUnreadyEnabled" },
    { "scale-down-unready-time", FLAG_VALUE, "autoscaler.scaleDownUnreadyTime" },
    { "scale-down-utilization-threshold", FLAG_VALUE, "autoscaler.scaleDownUtilizationThreshold" },
    { "scan-interval", FLAG_VALUE, "autoscaler.scanInterval" },
    { "skip-nodes-with-custom-controller-pods", FLAG_BOOLEAN,
      "autoscaler.skipNodesWithCustomControllerPods" },
    { "skip-nodes-with-local-storage", FLAG_BOOLEAN, "autoscaler.skipNodesWithLocalStorage" },
    { "skip-nodes-with-system-pods", FLAG_BOOLEAN, "autoscaler.skipNodesWithSystemPods" },
    { "unremovable-node-recheck-timeout", FLAG_VALUE, "autoscaler.unremovableNodeRecheckTimeout" },
    { "expander", FLAG_VALUE, NULL },
    { "balancing-ignore-label", FLAG_REPEATED, NULL },
    { "balancing-label", FLAG_REPEATED, NULL },
    { "nodes", FLAG_REPEATED, NULL },
    { PROVIDER_FLAG, FLAG_PRESENCE, NULL },
    { "node-group-auto-discovery", FLAG_PRESENCE, NULL },
    { "cores-total", FLAG_UNMODELLED, NULL },
    { "drain-priority-config", FLAG_UNMODELLED, NULL },
    { "gpu-total", FLAG_UNMODELLED, NULL },
    { "memory-total", FLAG_UNMODELLED, NULL },
    { "min-replica-count", FLAG_UNMODELLED, NULL },
};

static const struct autoscaler_flag *flag_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(flags); i++)
        if (same(flags[i].name, name))
            return &flags[i];
    return NULL;
}

const struct autoscaler_flag *autoscaler_flag_of_key(const char *key)
{
    return starts_with(key, FLAG_PREFIX) ? flag_named(key + strlen(FLAG_PREFIX)) : NULL;
}

static bool is_flag(const char *word)
{
    return starts_with(word, "--") && isalpha((unsigned char)word[2]);
}

/* Whether the last part of a path or of an image's name is the program. */
static bool names_program(const char *path, size_t size)
{
    const char *slash = memrchr(path, '/', size);
    const char *name = slash ? slash + 1 : path;
    char copy[64];
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(name, ":@" SEPARATORS), name);
    return is_one_of(copy, PROGRAM " " PROGRAM "-amd64 " PROGRAM "-arm64");
}

bool starts_with_flags(const char *text)
{
    text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    for (;;) {
        text += strspn(text, SEPARATORS "\"'");
        size_t size = strcspn(text, SEPARATORS);
        if (*text == '#')
            text += strcspn(text, "\n");
        else if (starts_with(text, "- ") || (names_program(text, size) && text[size - 1] != ':'))
            text += size;
        else
            return is_flag(text);
    }
}

typedef VEC(char *) word_list;

/* Split the text in place.  Comments and quotation marks are left out. */
static word_list words_of(char *text)
{
    word_list words = { 0 };
    char *kept = text;
    bool in_comment = false;
    for (const char *at = text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0); *at; at++) {
        bool starts_word = kept == text || isspace((unsigned char)kept[-1]);
        in_comment = in_comment ? *at != '\n' : *at == '#' && starts_word;
        if (!in_comment && *at != '"' && *at != '\'')
            *kept++ = *at;
    }
    *kept = '\0';
    for (char *word; (word = strsep(&text, SEPARATORS));)
        if (*word && !same(word, "-"))
            vec_push(words, word);
    return words;
}

/* Go accepts several spellings. */
static const char *boolean_text(const char *value)
{
    if (!value || is_one_of(value, "1 t T TRUE True"))
        return "true";
    return is_one_of(value, "0 f F FALSE False") ? "false" : value;
}

/* `value` follows the "=", and `next` is the next word.  Either may be NULL. */
static void add_flag(json_t *set, const struct autoscaler_flag *flag, const char *value, const char *next)
{
    char key[96];
    struct text text = { 0 };
    snprintf(key, sizeof key, FLAG_PREFIX "%s", flag->name);
    const char *earlier = json_string_value(json_object_get(set, key));
    if (flag->form == FLAG_REPEATED && earlier)
        text_format(&text, "%s ", earlier);
    if (flag->form == FLAG_BOOLEAN)
        value = boolean_text(value);
    else if (flag->form == FLAG_PRESENCE || flag->form == FLAG_UNMODELLED)
        value = "true";
    else if (!value)
        value = next && !is_flag(next) ? next : "";
    text_format(&text, "%s", value);
    json_t *string = json_string(text_string(&text));
    json_object_set_new(set, key, string ? string : json_string("?"));
    text_release(&text);
}

static void note_typo(struct notes *typos, const char *name)
{
    enum { MOST_EDITS = 2 };
    struct suggestion nearest = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(flags); i++)
        suggestion_consider(&nearest, name, flags[i].name);
    if (typos && nearest.word && nearest.distance <= MOST_EDITS)
        notes_count(typos, NOTE_WARNING, name,
                    "flags of Cluster Autoscaler are unknown, so podsim ignores them; did you mean --%s?",
                    nearest.word);
}

json_t *autoscaler_flags_in_text(const char *text, struct notes *typos)
{
    char *copy = mem_string(text);
    word_list words = words_of(copy);
    json_t *set = json_object();
    for (size_t i = 0; i < words.len; i++) {
        if (!is_flag(words.at[i]))
            continue;
        char *value = words.at[i] + 2;
        char *name = strsep(&value, "=");
        for (char *underscore = name; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        if (flag_named(name))
            add_flag(set, flag_named(name), value, i + 1 < words.len ? words.at[i + 1] : NULL);
        else
            note_typo(typos, name);
    }
    vec_release(words);
    free(copy);
    if (json_object_size(set) == 0) {
        json_decref(set);
        return NULL;
    }
    add_flag(set, flag_named(PROVIDER_FLAG), NULL, NULL);
    return set;
}

static struct value autoscaler_container(struct value object)
{
    struct value spec = value_at(object, "spec.template.spec");
    EACH_CHILD (container, value_at(value_exists(spec) ? spec : value_at(object, "spec"), "containers")) {
        const char *image = text_at(container.value, "image");
        struct child first = value_children(value_at(container.value, "command"));
        const char *program = child_advance(&first) ? value_text(first.value) : "";
        if (names_program(image, strlen(image)) || names_program(program, strlen(program)) ||
            same(text_at(container.value, "name"), PROGRAM))
            return container.value;
    }
    return (struct value){ 0 };
}

bool runs_cluster_autoscaler(struct value object)
{
    return value_exists(autoscaler_container(object));
}

json_t *autoscaler_flags_in_object(struct value object)
{
    struct value container = autoscaler_container(object);
    struct text line = { 0 };
    struct brief room;
    if (!value_exists(container))
        return NULL;
    text_format(&line, "--" PROVIDER_FLAG "=");
    EACH_CHILD (word, value_at(container, "command"))
        text_format(&line, "\n%s", value_scalar(word.value, &room));
    EACH_CHILD (word, value_at(container, "args"))
        text_format(&line, "\n%s", value_scalar(word.value, &room));
    json_t *set = autoscaler_flags_in_text(text_string(&line), NULL);
    text_release(&line);
    return set;
}

bool is_plain_autoscaler_flag(const char *key, const char *value)
{
    const struct autoscaler_flag *flag = autoscaler_flag_of_key(key);
    bool plain = flag && flag->form != FLAG_REPEATED;
    double number;
    if (!plain || parse_real(value, &number))
        return plain;
    char *copy = mem_string(value);
    for (char *rest = copy; rest;)
        plain &= is_one_of(strsep(&rest, ","), EXPANDER_NAMES " grpc");
    free(copy);
    return plain;
}
