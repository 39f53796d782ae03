package main

import (
	"fmt"
	"math/bits"
)

func main() {
	var n, m, d, best int
	fmt.Scan(&n, &m, &d)
	var start [15][15]int
	for i := 0; i < n*m; i++ {
		fmt.Scan(&start[i/m][i%m])
	}
	for mask := uint(0); mask < 1<<m; mask++ {
		grid, kills := start, 0
		for wall := n; wall > 0 && bits.OnesCount(mask) == 3; wall-- {
			before := grid
			for archer := 0; archer < m; archer++ {
			aim:
				for far := 1; far <= d && mask>>archer&1 == 1; far++ {
					for up, x := 1, archer-far+1; x < archer+far; x++ {
						if y := wall - up; x >= 0 && x < m && y >= 0 && before[y][x] == 1 {
							kills += grid[y][x]
							grid[y][x] = 0
							break aim
						}
						if up++; x >= archer {
							up -= 2
						}
					}
				}
			}
		}
		if kills > best {
			best = kills
		}
	}
	fmt.Println(best)
}
