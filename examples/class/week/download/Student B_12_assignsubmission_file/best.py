from itertools import accumulate

input()
numbers = map(int, input().split())
print(max(accumulate(numbers, lambda run, number: max(run, 0) + number)))
