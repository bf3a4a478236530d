"""What an order costs, in cents."""


def discount(quantity: int) -> int:
    """Percent off: 5 from ten items, and 12 from a hundred."""
    if quantity >= 100:
        return 12
    if quantity >= 10:
        return 5
    return 0


def price(cents: int, quantity: int) -> int:
    if quantity < 1:
        raise ValueError("order at least one")
    return cents * quantity * (100 - discount(quantity)) // 100
