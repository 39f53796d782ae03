calc: calc.c
	$(CC) -Wall -o calc calc.c
