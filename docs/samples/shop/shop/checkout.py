"""The bill for an order."""

from shop.prices import price
from shop.shipping import postage


def total(cents: int, grams: int, quantity: int, abroad: bool = False) -> int:
    goods = price(cents, quantity)
    if goods >= 10_000 and not abroad:
        return goods
    return goods + postage(grams * quantity, abroad)
