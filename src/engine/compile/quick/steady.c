/* Linked into each C and C++ program. The loader leaves readings of the processor's clock and copies
   of the random stack guard where main's variables will lie. This gives them a fixed value, and
   leaves the rest of what an unset variable would find. */
#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
__attribute__((constructor, no_sanitize_address)) static void steady(void) {
    volatile unsigned long *word = (unsigned long *)__builtin_frame_address(0) - 16;
    unsigned long now = __builtin_ia32_rdtsc(), guard;
    int left;
    __asm__("mov %%fs:40, %0" : "=r"(guard));
    for (left = 2048; left > 0; left--, word--)
        if (*word == guard || now - *word < 1UL << 33) *word = 0x111122223333UL;
    /* The C library puts these registers on the stack before it calls main. */
    __asm__ volatile("" : : "a"(0L), "c"(0L), "d"(0L), "S"(0L), "D"(0L));
    __asm__ volatile("xor %%r8, %%r8; xor %%r9, %%r9" : : : "r8", "r9");
}
#endif
