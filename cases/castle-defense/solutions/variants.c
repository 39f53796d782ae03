/* Castle Defense, solved rightly or with one mistake.
 *
 * The argument names the mistake, as in `./variants tie_right`. Without one the program makes
 * the mistake it was built with (`cc -DMISTAKE=tie_right variants.c`), or none.
 * problem.toml says what each mistake is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MISTAKES(X) \
    X(none) X(removes_too_early) X(counts_twice) X(columns_from_n) X(skips_first_column) \
    X(skips_last_column) X(adjacent_archers) X(last_placement) X(grid_not_restored) \
    X(tie_right) X(tie_lowest_row) X(tie_highest_row) X(leftmost_in_range) X(farthest_target) \
    X(range_too_short) X(range_too_long) X(no_range) X(diagonal_distance) X(straight_distance) \
    X(own_column_only) X(moves_before_shooting) X(one_turn_short) X(turns_from_m) \
    X(top_row_stays) X(stops_at_quiet_turn) X(swaps_n_and_m)
#define CONSTANT(name) name,
#define NAME(name) #name,
#ifndef MISTAKE
#define MISTAKE none
#endif

static enum { MISTAKES(CONSTANT) MISTAKE_COUNT } mistake = MISTAKE;
static int n, m, d, start[15][15], grid[15][15];

/* Lower is better; -1 is out of range. */
static int rank(int archer, int row, int column) {
    int up = n - row, aside = abs(archer - column), distance = up + aside, range = d;
    if (mistake == diagonal_distance) distance = up > aside ? up : aside;
    if (mistake == straight_distance) distance = up * up + aside * aside, range = d * d;
    if (mistake == range_too_short) range--;
    if (mistake == range_too_long) range++;
    if (distance > range && mistake != no_range) return -1;
    if (mistake == own_column_only && aside > 0) return -1;
    switch (mistake) {
    case tie_right: return distance * 256 + 15 - column;
    case tie_lowest_row: return distance * 256 + up * 16 + column;
    case tie_highest_row: return distance * 256 + row * 16 + column;
    case leftmost_in_range: return column * 256 + distance;
    case farthest_target: return (30 - distance) * 256 + column;
    default: return distance * 256 + column;
    }
}

static int *aim(int archer) {
    int *target = NULL, best = 0;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < m; column++) {
            int this = grid[row][column] ? rank(archer, row, column) : -1;
            if (this >= 0 && (!target || this < best)) target = &grid[row][column], best = this;
        }
    return target;
}

static void descend(void) {
    memmove(grid[1], grid[0], (n - 1) * sizeof grid[0]);
    if (mistake != top_row_stays) memset(grid[0], 0, sizeof grid[0]);
}

static int play(const int archers[3]) {
    int kills = 0, turns = mistake == one_turn_short ? n - 1 : mistake == turns_from_m ? m : n;
    if (mistake == moves_before_shooting) descend();
    for (int turn = 0; turn < turns; turn++) {
        int *targets[3], before = kills;
        for (int i = 0; i < 3; i++) {
            targets[i] = aim(archers[i]);
            if (mistake == removes_too_early && targets[i]) *targets[i] = 0, kills++;
        }
        for (int i = 0; i < 3; i++)
            if (targets[i] && (*targets[i] || mistake == counts_twice)) *targets[i] = 0, kills++;
        if (mistake == stops_at_quiet_turn && kills == before) break;
        descend();
    }
    return kills;
}

static int solve(void) {
    int first = mistake == skips_first_column, best = 0;
    int end = mistake == columns_from_n ? n : mistake == skips_last_column ? m - 1 : m;
    memcpy(grid, start, sizeof grid);
    for (int a = first; a < end; a++)
        for (int b = a + 1; b < end; b++)
            for (int c = b + 1; c < end; c++) {
                if (mistake == adjacent_archers && c > a + 2) continue;
                if (mistake != grid_not_restored) memcpy(grid, start, sizeof grid);
                int kills = play((int[]){a, b, c});
                if (kills > best || mistake == last_placement) best = kills;
            }
    return best;
}

int main(int argc, char **argv) {
    static const char *names[] = {MISTAKES(NAME)};
    if (argc > 1)
        for (mistake = 0; strcmp(argv[1], names[mistake]) != 0;)
            if (++mistake == MISTAKE_COUNT) return fputs("no such mistake\n", stderr), 2;
    int *rows = mistake == swaps_n_and_m ? &m : &n, *columns = rows == &n ? &m : &n;
    if (scanf("%d %d %d", rows, columns, &d) != 3) return 2;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < m; column++)
            if (scanf("%d", &start[row][column]) != 1) return 2;
    printf("%d\n", solve());
    return 0;
}
