class Rectangle:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height

    def area(self) -> int:
        return self.width * self.height

    def is_square(self) -> bool:
        return self.width == self.height
