def smallest(numbers: list[int]) -> int:
    if len(numbers) == 1:
        return numbers[0]
    rest = smallest(numbers[1:])
    return numbers[0] if numbers[0] < rest else rest
