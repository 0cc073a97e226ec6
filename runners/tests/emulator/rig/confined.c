/* Confines itself as the emulator does, then checks what it can still do. Runs on the host. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "confine.h"

static void say(const char *action, long result) {
    printf("%s %s\n", action, result < 0 && errno == EPERM ? "refused" : "allowed");
}

int main(int argument_count, char **arguments) {
    if (argument_count != 2 || !confine_process()) {
        return EXIT_FAILURE;
    }
    say("create", open(arguments[1], O_WRONLY | O_CREAT, 0600));
    say("read", open(arguments[0], O_RDONLY));
    say("socket", socket(AF_UNIX, SOCK_STREAM, 0));
    say("execute", execl("/bin/true", "true", NULL));
    say("fork", fork());
    say("write", write(STDOUT_FILENO, "", 0));
    void *volatile huge = malloc((size_t)2 << 30);
    printf("hoard %s\n", huge ? "allowed" : "refused");
    free(huge);
    return EXIT_SUCCESS;
}
