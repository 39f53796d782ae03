input()
numbers = [int(word) for word in input().split()]
best, run = numbers[0], 0
for number in numbers:
    run = max(run, 0) + number
    best = max(best, run)
print(best)
