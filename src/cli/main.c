#include "base/mem.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "command/relay.h"
#include "ui/ui.h"
#include "worker/serve.h"
#include "worker/wire.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

static int dispatch(struct invocation *invocation) {
    if (invocation->version) {
        puts("clscope " CLSCOPE_VERSION);
        return 0;
    }
    if (invocation->help) {
        struct page page = output_start_page(stdout);
        page.width = MIN(page.width, 100);
        help_write(&page, invocation->command);
        output_page(stdout, &page);
        return 0;
    }
    struct error err = {0};
    if (!invocation->command && !invocation->json && !invocation->csv && isatty(STDIN_FILENO) &&
        isatty(STDOUT_FILENO))
        return ui_run(&invocation->request, &err) ? 0 : batch_refuse(invocation, &err);
    if (!invocation->command)
        invocation->command = command_find("devices");
    return batch_run(invocation);
}

int main(int argc, char **argv) {
    if (argc == 2 && text_equal(argv[1], WORKER_ARGUMENT))
        _exit(serve());
    // Only the character set: a decimal comma would corrupt JSON, CSV and kernel source.
    setlocale(LC_CTYPE, "");
    // A caller that ignores SIGCHLD would have the workers reaped before their end is read.
    signal(SIGCHLD, SIG_DFL);
    if (argc > 2 && text_equal(argv[1], RELAY_ARGUMENT))
        return relay_serve(argc - 2, (const char *const *)argv + 2);
    if (argc > 2 && text_equal(argv[1], "--complete")) { // for the scripts in completions/
        char *lines = command_complete(argc - 1, (const char *const *)argv + 1);
        fputs(lines, stdout);
        free(lines);
        return 0;
    }
    struct invocation invocation;
    struct error err = {0};
    int status = invocation_parse(&invocation, argc, (const char *const *)argv, &err)
                     ? dispatch(&invocation)
                     : batch_refuse(&invocation, &err);
    invocation_release(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        output_message("cannot write to standard output");
        status = 1;
    }
    return status;
}
