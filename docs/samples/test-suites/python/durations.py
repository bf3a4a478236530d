"""A sample with one bug: an hour has 3600 seconds."""


def seconds(text: str) -> int:
    total = 0
    for part in text.split():
        number, unit = int(part[:-1]), part[-1]
        if unit == "h":
            total += number * 360
        elif unit == "m":
            total += number * 60
        elif unit == "s":
            total += number
        else:
            raise ValueError(f"unknown unit in {part!r}")
    return total
