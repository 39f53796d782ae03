#include <stdio.h>
#include <stdlib.h>

int n, m, d, grid[225], shot_in[225];

int aim(int wall, int archer) {
    for (int far = 1; far <= d; far++)
        for (int x = 0; x < m; x++) {
            int y = wall - far + abs(x - archer);
            if (y >= 0 && y < wall && grid[y * m + x] && shot_in[y * m + x] <= wall) return y * m + x;
        }
    return -1;
}

int main(void) {
    int best = 0;
    scanf("%d %d %d", &n, &m, &d);
    for (int i = 0; i < n * m; i++) scanf("%d", &grid[i]);
    for (int mask = 0; mask < 1 << m; mask++) {
        if (__builtin_popcount(mask) != 3) continue;
        int kills = 0;
        for (int i = 0; i < n * m; i++) shot_in[i] = 0;
        for (int wall = n; wall > 0; wall--)
            for (int archer = 0; archer < m; archer++) {
                int pick = mask >> archer & 1 ? aim(wall, archer) : -1;
                if (pick >= 0) kills += !shot_in[pick], shot_in[pick] = wall;
            }
        if (kills > best) best = kills;
    }
    printf("%d\n", best);
}
