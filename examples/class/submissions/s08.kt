fun main() {
    val v = System.`in`.bufferedReader().readText().trim().split(Regex("\\s+")).map { it.toInt() }
    val (n, m, d) = v
    fun aim(wall: Int, archer: Int, dead: Set<Int>): Int? {
        for (far in 1..d) for (x in 0 until m) {
            val y = wall - far + Math.abs(x - archer)
            if (y in 0 until wall && v[3 + y * m + x] == 1 && y * m + x !in dead) return y * m + x
        }
        return null
    }
    var best = 0
    for (a in 0 until m) for (b in a + 1 until m) for (c in b + 1 until m) {
        val dead = HashSet<Int>()
        for (wall in n downTo 1) dead.addAll(listOf(a, b, c).mapNotNull { aim(wall, it, dead) })
        best = maxOf(best, dead.size)
    }
    println(best)
}
