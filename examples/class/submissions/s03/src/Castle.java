package homework;

import java.util.*;

public class Castle {
    static int n, m, d;
    static int[][] grid;

    static int aim(int wall, int archer, boolean[] dead) {
        for (int far = 1; far <= d; far++)
            for (int x = Math.max(0, archer - far + 1); x < Math.min(m, archer + far); x++) {
                int y = wall - far + Math.abs(x - archer);
                if (y >= 0 && grid[y][x] == 1 && !dead[y * m + x]) return y * m + x;
            }
        return -1;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        n = in.nextInt();
        m = in.nextInt();
        d = in.nextInt();
        grid = new int[n][m];
        for (int[] row : grid) for (int x = 0; x < m; x++) row[x] = in.nextInt();
        int best = 0;
        for (int a = 0; a < m; a++)
            for (int b = a + 1; b < m; b++)
                for (int c = b + 1; c < m; c++) {
                    boolean[] dead = new boolean[n * m];
                    int kills = 0;
                    for (int wall = n; wall > 0; wall--)
                        for (int pick : new int[] {aim(wall, a, dead), aim(wall, b, dead), aim(wall, c, dead)})
                            if (pick >= 0 && !dead[pick]) {
                                dead[pick] = true;
                                kills++;
                            }
                    best = Math.max(best, kills);
                }
        System.out.println(best);
    }
}
