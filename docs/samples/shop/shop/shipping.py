"""What a parcel costs, in cents."""


def postage(grams: int, abroad: bool) -> int:
    """400 for up to two kilograms, 150 for each further one begun, and double abroad."""
    cents = 400
    if grams > 2000:
        cents += 150 * ((grams - 2000) // 1000)
    if abroad:
        cents *= 2
    return cents
