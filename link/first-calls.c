/* Preloaded into a program whose functions all begin with a trap. Logs each trap's address, and puts the real byte back. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static const char *log_path;
static const unsigned char *originals;

static void on_trap(int number, siginfo_t *info, void *context) {
    unsigned long address = --((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    mprotect((void *)(address & ~4095UL), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
    *(unsigned char *)address = originals[address];
    int log = open(log_path, O_WRONLY | O_APPEND);
    write(log, &address, sizeof address);
    close(log);
}

/* The keeper resets every signal on its way to starting a pane. */
sighandler_t signal(int number, sighandler_t handler) {
    sighandler_t (*real)(int, sighandler_t) = dlsym(RTLD_NEXT, "signal");
    return number == SIGTRAP ? SIG_DFL : real(number, handler);
}

__attribute__((constructor)) static void start(void) {
    int file = open(getenv("ORIGINAL_BYTES"), O_RDONLY);
    originals = mmap(0, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    log_path = getenv("FIRST_CALLS");
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
}
