#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m, d, best = 0;
    cin >> n >> m >> d;
    vector<vector<int>> start(n, vector<int>(m));
    for (auto &row : start)
        for (int &cell : row) cin >> cell;
    for (int a = 0; a < m; a++)
        for (int b = a + 1; b < m; b++)
            for (int c = b + 1; c < n; c++) {
                auto grid = start;
                int kills = 0;
                for (int wall = n; wall > 0; wall--) {
                    set<pair<int, int>> hit;
                    for (int archer : {a, b, c}) {
                        tuple<int, int, int> pick{d + 1, -1, -1};
                        for (int y = 0; y < wall; y++)
                            for (int x = 0; x < m; x++)
                                if (grid[y][x]) pick = min(pick, {wall - y + abs(x - archer), x, y});
                        if (auto [far, x, y] = pick; far <= d) hit.insert({y, x});
                    }
                    for (auto [y, x] : hit) grid[y][x] = 0, kills++;
                }
                best = max(best, kills);
            }
    cout << best << "\n";
}
