#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: calc A B\n", stderr);
        return 1;
    }
    printf("%d\n", atoi(words[1]) * atoi(words[2]));
    return 0;
}
