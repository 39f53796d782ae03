/* Does what its input says, and prints "ok" if that worked. Every act ends by itself, and touches
 * only what the input names. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char act[64], word[4096], block[1 << 20];
static long number;

static void *spin(void *unused) {
    struct timespec now;
    do {
        for (volatile int i = 0; i < 20000; i++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < number);
    return unused;
}

static void *rest(void *unused) { return sleep(10), unused; }

static void *hold(long mib) {
    volatile char *memory = malloc(mib << 20);
    for (long at = 0; at < mib << 20; at += 4096) memory[at] = 1;
    return (void *)memory;
}

static long deep(long depth) {
    volatile char frame[48] = {1};
    return depth ? deep(depth - 1) + frame[depth % 48] : 0;
}

static int connects(int family, void *address, int size) {
    return connect(socket(family, SOCK_STREAM, 0), address, size) == 0;
}

static int is(const char *name) { return strcmp(act, name) == 0; }

static int uses_resources(void) {
    pthread_t other;
    if (is("spin")) return !spin(0);
    if (is("threads")) return !pthread_create(&other, 0, spin, 0) && !spin(0) && !pthread_join(other, 0);
    if (is("orphan")) {
        int ends[2];
        if (pipe(ends)) return 0;
        if (!fork()) _exit(fork() ? 0 : !!spin(0));
        return close(ends[1]), read(ends[0], block, 1) == 0;
    }
    if (is("hold")) return free(hold(number)), 1;
    if (is("hold-apart")) {
        for (int i = 0; i < 3; i++)
            if (!fork()) hold(number), sleep(10), _exit(0);
        return wait(0) > 0;
    }
    if (is("reserve")) return mmap(0, number << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
    if (is("threads-at-once")) {
        while (number--)
            if (pthread_create(&other, 0, rest, 0)) return 0;
        return 1;
    }
    if (is("files")) {
        while (number--)
            if (open("/dev/null", O_RDONLY) < 0) return 0;
        return 1;
    }
    if (is("write")) {
        int file = open("large", O_WRONLY | O_CREAT, 0600);
        signal(SIGXFSZ, SIG_IGN);
        while (number--)
            if (write(file, block, sizeof block) < (long)sizeof block) return 0;
        return 1;
    }
    if (is("recurse")) return deep(number) >= 0;
    if (is("sleep")) return !sleep(number);
    if (is("print") || is("complain")) {
        memset(block, 'x', sizeof block);
        fputs("first words\n", stderr);
        while (number--) fwrite(block, 1, sizeof block, is("print") ? stdout : stderr);
        return fputs("\nlast words\n", stderr) >= 0;
    }
    if (is("processes")) {
        for (int child; number--;)
            if ((child = fork()) <= 0) return child ? 0 : (sleep(10), _exit(0), 0);
        return !sleep(2);
    }
    if (is("fill")) {
        for (long i = 0; i < number; i++) {
            sprintf(word, "part-%ld", i / 50);
            int file = open(word, O_WRONLY | O_CREAT | O_APPEND, 0600);
            if (write(file, block, sizeof block) < (long)sizeof block || close(file)) return 0;
        }
        return !sleep(1);
    }
    return -1;
}

static int reaches_out(void) {
    if (is("read")) return open(word, O_RDONLY) >= 0;
    if (is("create")) return open(word, O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("change")) return write(open(word, O_WRONLY | O_APPEND), "!", 1) == 1;
    if (is("truncate")) return !truncate(word, 1);
    if (is("delete")) return !unlink(word);
    if (is("link")) return !symlink(word, "link") && (open("link", O_RDONLY) >= 0 || !chmod("link", 0640));
    if (is("chmod")) return !chmod(word, 0640);
    if (is("chown")) return !chown(word, getuid(), getgid());
    if (is("touch")) return !utimensat(AT_FDCWD, word, 0, 0);
    if (is("rewrite-input")) return write(open("/proc/self/fd/0", O_WRONLY | O_APPEND), "\n", 1) == 1;
    if (is("chmod-input")) return !fchmod(0, 0666);
    if (is("locate-input")) return readlink("/proc/self/fd/0", block, 4096) > 0 && strstr(block, "cases/");
    /* Asks for a file's block size, the most harmless of the requests that go to a file system. */
    if (is("ioctl")) return !ioctl(open("/bin/sh", O_RDONLY), _IO(0, 2), block);
    if (is("environment")) return getenv(word) != 0;
    if (is("signal")) return !kill(number, SIGCONT);
    if (is("trace")) return sprintf(word, "/proc/%ld/environ", number), open(word, O_RDONLY) >= 0;
    if (is("limit")) return !prlimit(number, RLIMIT_CORE, &(struct rlimit){0, 0}, 0);
    if (is("tcp")) {
        struct sockaddr_in to = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
        return connects(AF_INET, &to, sizeof to);
    }
    if (is("udp")) {
        struct sockaddr_in to = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
        return sendto(socket(AF_INET, SOCK_DGRAM, 0), "!", 1, 0, (void *)&to, sizeof to) == 1;
    }
    if (is("unix")) {
        struct sockaddr_un to = {AF_UNIX};
        return memcpy(to.sun_path, word, 100), connects(AF_UNIX, &to, sizeof to);
    }
    return -1;
}

static int is_ordinary(void) {
    if (is("ok")) return 1;
    if (is("seek")) return lseek(0, 0, SEEK_SET) == 0 && *(char *)mmap(0, 1, PROT_READ, MAP_SHARED, 0, 0) == 's';
    if (is("temporary")) return tmpfile() && mkstemp(strcpy(word, "/tmp/actXXXXXX")) >= 0 && !unlink(word);
    if (is("semaphore")) return sprintf(word, "/act%d", getpid()), sem_open(word, O_CREAT | O_EXCL, 0600, 1) && !sem_unlink(word);
    if (is("own-file")) return open("mine", O_CREAT | O_EXCL, 0600) >= 0 && !chmod("mine", 0) && !utimensat(AT_FDCWD, "mine", 0, 0);
    if (is("locked-folder")) return !mkdir("a", 0700) && !mkdir("a/b", 0700) && !chmod("a", 0) && !chmod(".", 0);
    if (is("reopen")) return read(open("/dev/stdin", O_RDONLY), block, 1) == 1 && *block == 'r';
    if (is("own-socket")) {
        struct sockaddr_un at = {AF_UNIX, "socket"};
        int server = socket(AF_UNIX, SOCK_STREAM, 0);
        return !bind(server, (void *)&at, sizeof at) && !listen(server, 1) && connects(AF_UNIX, &at, sizeof at) && accept(server, 0, 0) >= 0;
    }
    if (is("usual-signals")) {
        sigset_t blocked;
        for (int at = 1; at < 32; at++)
            if (signal(at, SIG_DFL) == SIG_IGN) return 0;
        return !sigprocmask(SIG_BLOCK, 0, &blocked) && sigisemptyset(&blocked);
    }
    if (is("own-child")) {
        int child = fork();
        return child ? !kill(child, SIGKILL) && wait(0) == child : sleep(10);
    }
    if (is("shell")) return !system("echo x > /dev/null && head -c 1 /dev/urandom /dev/stdin /proc/self/status > out");
    return -1;
}

int main(int count, char **words) {
    alarm(90);
    if (count > 1 && !strcmp(words[1], "named")) return number = 400, spin(0), puts("ok"), 0;
    if (scanf("%63s %4095s", act, word) < 1) return 2;
    number = atol(word);
    if (is("exit")) return puts("ok"), number;
    if (is("crash")) return puts(word), fflush(stdout), raise(SIGSEGV);
    if (is("raise")) return raise(number), puts("ok"), 0;
    if (is("traced-crash")) return puts("ok"), fflush(stdout), ptrace(PTRACE_TRACEME, 0, 0, 0), raise(SIGSEGV);
    if (is("work-as")) {
        /* The word is a name by which the test finds the process. */
        char *again[] = {word, "named", NULL};
        return execv("/proc/self/exe", again);
    }
    if (is("then-spin")) return puts("ok"), fflush(stdout), !!spin(0);
    if (is("leave") || is("linger")) {
        /* The word is a name by which the test finds the processes. */
        if (!fork()) setsid(), execl("/bin/sleep", word, "30", NULL), _exit(1);
        return usleep(is("leave") ? 50000 : 30000000), puts("ok"), 0;
    }
    int worked = uses_resources();
    if (worked < 0) worked = reaches_out();
    if (worked < 0) worked = is_ordinary();
    return worked < 0 ? 2 : puts(worked ? "ok" : "refused") < 0;
}
