name = input("Your name: ")
year = int(input("Year of birth: "))
print(f"{name} turns 100 in {year + 100}.")
