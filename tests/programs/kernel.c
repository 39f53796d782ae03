/* Runs a command as on a kernel that some users have.
 *
 *   kernel wsl COMMAND...    A seccomp listener is already in place, so no other can be had.
 *   kernel rhel COMMAND...   Also, Landlock claims version 6 but refuses to scope signals. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int listener;

static int scopes_signals(const struct seccomp_notif *call) {
    unsigned long long scoped = 0;
    char name[64];
    if (call->data.args[1] < 24) return 0;
    sprintf(name, "/proc/%u/mem", call->pid);
    int memory = open(name, O_RDONLY);
    int is_read = pread(memory, &scoped, 8, call->data.args[0] + 16) == 8;
    close(memory);
    return is_read && scoped & 2;
}

static void *play_landlock(void *unused) {
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) continue;
        struct seccomp_notif_resp answer = {.id = call.id};
        if (call.data.args[2] == 1) answer.val = 6;
        else if (scopes_signals(&call)) answer.error = -EINVAL;
        else answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

int main(int count, char **words) {
    if (count < 3) return 98;
    unsigned heard = strcmp(words[1], "rhel") ? SECCOMP_RET_ALLOW : SECCOMP_RET_USER_NOTIF;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 444 /* landlock_create_ruleset */, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, heard),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                       &(struct sock_fprog){4, filter});
    pthread_t player;
    pid_t child;
    int status;
    if (listener < 0 || pthread_create(&player, 0, play_landlock, 0)) return 98;
    if (posix_spawnp(&child, words[2], 0, 0, words + 2, environ) || wait(&status) < 0) return 98;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 98;
}
