numbers = sorted(int(word) for word in input("Enter 3 numbers: ").split())
print(numbers[1], "is the median")
