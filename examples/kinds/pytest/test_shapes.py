from shapes import Rectangle


def test_area() -> None:
    assert Rectangle(2, 3).area() == 6


def test_only_equal_sides_make_a_square() -> None:
    assert Rectangle(2, 2).is_square()
    assert not Rectangle(2, 3).is_square()
    assert not Rectangle(3, 2).is_square()
