/* main.c - find the command and run it */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/safe_streams.h"

/* In the order of the usage.  A heading starts a group. */
static const struct {
    const struct command *command;
    const char *heading;
} commands[] = {
    { &explain_command, "Why did pods wait?" },
    { &replay_command, NULL },
    { &verify_command, NULL },
    { &fit_command, "Will the cluster cope?" },
    { &survive_command, NULL },
    { &size_command, NULL },
    { &advise_command, "What should I change, and is that change safe?" },
    { &compare_command, NULL },
    { &sweep_command, NULL },
    { &merge_command, NULL },
    { &inspect_command, "What is in these files, and how do I get others?" },
    { &import_command, NULL },
    { &generate_command, NULL },
    { &report_command, NULL },
    { &lesson_command, "How does scheduling work?" },
    { &policies_command, NULL },
};

static void print_usage(FILE *out)
{
    fputs("Usage: podsim COMMAND [ARGUMENT]...\n\nReplay Kubernetes traces through scheduling policies, with "
          "no cluster.\n",
          out);
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        if (commands[i].heading)
            fprintf(out, "\n%s\n", commands[i].heading);
        fprintf(out, "  %-10s %s\n", commands[i].command->name, commands[i].command->purpose);
    }
    fputs("\n`podsim COMMAND --help` gives a command's options and examples.  The manual is podsim(1).\n",
          out);
}

static int refuse(const char *typed)
{
    struct suggestion nearest = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        suggestion_consider(&nearest, typed + strspn(typed, "-"), commands[i].command->name);
    suggestion_consider(&nearest, typed, "--help");
    suggestion_consider(&nearest, typed, "--version");
    fprintf(stderr, "podsim: there is no command \"%s\"; %s`podsim --help` lists them\n", typed,
            suggestion_text(&nearest).text);
    return EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    bool wants_help = is_one_of(argv[1], "--help -h help");
    if (wants_help && argc == 2) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (is_one_of(argv[1], "--version -V version")) {
        puts("podsim " PACKAGE_VERSION);
        return EXIT_DONE;
    }
    char *name = argv[wants_help ? 2 : 1];
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (same(name, commands[i].command->name))
            return wants_help ? command_main(commands[i].command, 2, (char *[]){ name, "--help", NULL })
                              : command_main(commands[i].command, argc - 1, argv + 1);
    return refuse(name);
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk, and is reported */
    /* Jansson would otherwise leave out what it has no memory for. */
    json_set_alloc_funcs(mem_uninitialised, free);
    struct standard_streams original =
        safe_streams_install(argc > 1 && same(argv[1], lesson_command.name) && isatty(STDOUT_FILENO));
    int status = dispatch(argc, argv);
    safe_streams_remove(original);
    return status;
}
