import pytest
from shop.checkout import total


@pytest.mark.parametrize(
    ("cents", "grams", "quantity", "abroad", "expected"),
    [
        pytest.param(900, 300, 1, False, 1300, id="one_book"),
        pytest.param(900, 300, 1, True, 1700, id="one_book_abroad"),
        pytest.param(900, 300, 5, False, 4900, id="five_books"),
        pytest.param(900, 300, 8, False, 7750, id="eight_books"),
        pytest.param(900, 300, 20, False, 17100, id="twenty_books_ship_free"),
        pytest.param(100, 10, 10, False, 1350, id="ten_pens"),
        pytest.param(100, 10, 10, True, 1750, id="ten_pens_abroad"),
        pytest.param(100, 10, 100, False, 9200, id="a_hundred_pens"),
        pytest.param(100, 10, 250, True, 23100, id="a_crate_of_pens_abroad"),
        pytest.param(4500, 3000, 1, False, 5050, id="a_lamp"),
        pytest.param(2500, 2200, 1, False, 3050, id="a_kettle"),
        pytest.param(20000, 9000, 1, False, 20000, id="a_chair_ships_free"),
    ],
)
def test_total(cents: int, grams: int, quantity: int, abroad: bool, expected: int) -> None:
    assert total(cents, grams, quantity, abroad) == expected


def test_an_empty_order_is_refused() -> None:
    with pytest.raises(ValueError, match="at least one"):
        total(900, 300, 0)
