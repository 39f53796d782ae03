/* New Game, solved rightly or with one mistake.
 *
 * The argument names the mistake, as in `./variants exactly_four`. Without one the program makes
 * the mistake it was built with (`cc -DMISTAKE=exactly_four variants.c`), or none.
 * problem.toml says what each mistake is. */
#include <stdio.h>
#include <string.h>

#define MISTAKES(X) \
    X(none) X(any_piece_acts) X(bottom_at_turn_start) X(waiting_pieces_turn) \
    X(leaves_group_behind) X(goes_underneath) X(last_piece_first) X(red_ignored) \
    X(red_ignored_after_bounce) X(red_reverses_all) X(red_when_leaving) X(bounce_without_step) \
    X(bounce_forgotten) X(bounce_turns_group) X(bounce_enters_blue) \
    X(edge_stops) X(stuck_on_blue) X(up_and_down_swapped) X(row_and_column_swapped) \
    X(exactly_four) X(more_than_four) X(turns_from_zero) X(limit_100) X(limit_999) X(limit_1001) \
    X(no_minus_one)
#define CONSTANT(name) name,
#define NAME(name) #name,
#ifndef MISTAKE
#define MISTAKE none
#endif

enum { WHITE, RED, BLUE, OUTSIDE, WIDTH = 14 };
static enum { MISTAKES(CONSTANT) MISTAKE_COUNT } mistake = MISTAKE;
static int n, k;
/* Rows of WIDTH cells, with a border all round. */
static struct cell { int colour, height, pieces[10]; } board[WIDTH * WIDTH];
/* Directions are 0 right, 1 left, 2 up and 3 down, so `^ 1` reverses one. */
static struct { struct cell *cell; int direction; } piece[10];

static struct cell *ahead(int p) {
    static const int step[] = {1, -1, -WIDTH, WIDTH};
    int way = piece[p].direction;
    if (mistake == up_and_down_swapped && way >= 2) way ^= 1;
    return piece[p].cell + step[way];
}

static int below(int p) {
    int count = 0;
    while (piece[p].cell->pieces[count] != p) count++;
    return count;
}

static void reverse(int *pieces, int count) {
    for (int i = 0, j = count - 1, swap; i < j; i++, j--)
        swap = pieces[i], pieces[i] = pieces[j], pieces[j] = swap;
}

static void carry(struct cell *from, int base, struct cell *to, int red) {
    int group[10], size = mistake == leaves_group_behind ? 1 : from->height - base;
    memcpy(group, from->pieces + base, size * sizeof(int));
    from->height -= size;
    memmove(from->pieces + base, from->pieces + base + size, (from->height - base) * sizeof(int));
    if (red && mistake != red_reverses_all) reverse(group, size);
    int at = mistake == goes_underneath ? 0 : to->height;
    memmove(to->pieces + at + size, to->pieces + at, (to->height - at) * sizeof(int));
    for (int i = 0; i < size; i++) to->pieces[at + i] = group[i], piece[group[i]].cell = to;
    to->height += size;
    if (red && mistake == red_reverses_all) reverse(to->pieces, to->height);
}

static void act(int p) {
    struct cell *from = piece[p].cell, *to = ahead(p);
    int base = below(p), bounced = to->colour >= BLUE;
    if (base > 0 && mistake == waiting_pieces_turn && bounced) piece[p].direction ^= 1;
    if (base > 0 && mistake != any_piece_acts) return;
    if (mistake == stuck_on_blue && from->colour == BLUE) return;
    if (mistake == edge_stops && to->colour == OUTSIDE) return;
    if (bounced) {
        piece[p].direction ^= 1;
        to = ahead(p);
        int blocked = to->colour >= (mistake == bounce_enters_blue ? OUTSIDE : BLUE);
        if (mistake == bounce_turns_group)
            for (int i = base + 1; i < from->height; i++) piece[from->pieces[i]].direction ^= 1;
        if (mistake == bounce_forgotten) piece[p].direction ^= 1;
        if (blocked || mistake == bounce_without_step) return;
    }
    int red = (mistake == red_when_leaving ? from : to)->colour == RED;
    if (mistake == red_ignored || (mistake == red_ignored_after_bounce && bounced)) red = 0;
    carry(from, base, to, red);
}

static int ends(int p) {
    int height = piece[p].cell->height;
    return mistake == exactly_four ? height == 4 : height >= 4 + (mistake == more_than_four);
}

static int solve(void) {
    int limit = mistake == limit_100 ? 100 : 1000 - (mistake == limit_999) + (mistake == limit_1001);
    for (int turn = 1; turn <= limit; turn++) {
        int covered[10];
        for (int p = 0; p < k; p++) covered[p] = below(p) > 0;
        for (int i = 0; i < k; i++) {
            int p = mistake == last_piece_first ? k - 1 - i : i;
            if (mistake == bottom_at_turn_start && covered[p]) continue;
            act(p);
            if (ends(p)) return turn - (mistake == turns_from_zero);
        }
    }
    return mistake == no_minus_one ? limit + 1 : -1;
}

int main(int argc, char **argv) {
    static const char *names[] = {MISTAKES(NAME)};
    if (argc > 1)
        for (mistake = 0; strcmp(argv[1], names[mistake]) != 0;)
            if (++mistake == MISTAKE_COUNT) return fputs("no such mistake\n", stderr), 2;
    if (scanf("%d %d", &n, &k) != 2) return 2;
    for (int row = 0; row <= n + 1; row++)
        for (int column = 0; column <= n + 1; column++) {
            int inside = row >= 1 && row <= n && column >= 1 && column <= n;
            struct cell *cell = &board[row * WIDTH + column];
            *cell = (struct cell){.colour = OUTSIDE};
            if (inside && scanf("%d", &cell->colour) != 1) return 2;
        }
    for (int p = 0, row, column, direction; p < k; p++) {
        if (scanf("%d %d %d", &row, &column, &direction) != 3) return 2;
        int at = mistake == row_and_column_swapped ? column * WIDTH + row : row * WIDTH + column;
        struct cell *cell = &board[at];
        cell->pieces[cell->height++] = p;
        piece[p].cell = cell;
        piece[p].direction = direction - 1;
    }
    printf("%d\n", solve());
    return 0;
}
