import pytest
from durations import seconds


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", 0), ("45s", 45), ("2m", 120), ("2m 5s", 125), ("1h", 3600), ("1h 30m", 5400)],
)
def test_seconds(text: str, expected: int) -> None:
    assert seconds(text) == expected


def test_unknown_unit() -> None:
    with pytest.raises(ValueError, match="unknown unit"):
        seconds("3d")
