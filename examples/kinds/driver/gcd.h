/* The greatest common divisor of two numbers that are not negative. */
int gcd(int a, int b);
