try:
    fahrenheit = float(input("Degrees Fahrenheit: "))
    print(f"That is {(fahrenheit - 32) / 1.8:.3f} degrees Celsius.")
except ValueError:
    print("Not a number!")
