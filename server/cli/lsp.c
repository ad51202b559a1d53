// `shaped lsp`: from the command line to a running language server.
#include "lsp/lsp.h"
#include "cli/commands.h"

#include <signal.h>
#include <unistd.h>

const ShapedOptionInfo lsp_options[] = {
    {"stdio", NULL, "use standard input and output, as it always does; editors pass this"},
    {0},
};

int command_lsp(const Arguments *arguments) {
    Lsp lsp = {.options = arguments->analysis};
    if (!arguments_limits(arguments, &lsp.limits))
        return EXIT_USAGE;
    signal(SIGPIPE, SIG_IGN);
    channel_init(&lsp.channel, STDIN_FILENO, STDOUT_FILENO);
    return lsp_serve(&lsp);
}
