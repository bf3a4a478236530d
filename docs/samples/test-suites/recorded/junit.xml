<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="0" tests="7" time="0.046" timestamp="2027-01-02T10:07:52.746135+00:00"><testcase classname="test_durations" name="test_seconds[-0]" time="0.003" /><testcase classname="test_durations" name="test_seconds[45s-45]" time="0.001" /><testcase classname="test_durations" name="test_seconds[2m-120]" time="0.001" /><testcase classname="test_durations" name="test_seconds[2m 5s-125]" time="0.001" /><testcase classname="test_durations" name="test_seconds[1h-3600]" time="0.001"><failure message="AssertionError: assert 360 == 3600&#10; +  where 360 = seconds('1h')">text = '1h', expected = 3600

    @pytest.mark.parametrize(
        ("text", "expected"),
        [("", 0), ("45s", 45), ("2m", 120), ("2m 5s", 125), ("1h", 3600), ("1h 30m", 5400)],
    )
    def test_seconds(text: str, expected: int) -&gt; None:
&gt;       assert seconds(text) == expected
E       AssertionError: assert 360 == 3600
E        +  where 360 = seconds('1h')

test_durations.py:10: AssertionError</failure></testcase><testcase classname="test_durations" name="test_seconds[1h 30m-5400]" time="0.001"><failure message="AssertionError: assert 2160 == 5400&#10; +  where 2160 = seconds('1h 30m')">text = '1h 30m', expected = 5400

    @pytest.mark.parametrize(
        ("text", "expected"),
        [("", 0), ("45s", 45), ("2m", 120), ("2m 5s", 125), ("1h", 3600), ("1h 30m", 5400)],
    )
    def test_seconds(text: str, expected: int) -&gt; None:
&gt;       assert seconds(text) == expected
E       AssertionError: assert 2160 == 5400
E        +  where 2160 = seconds('1h 30m')

test_durations.py:10: AssertionError</failure></testcase><testcase classname="test_durations" name="test_unknown_unit" time="0.001" /></testsuite></testsuites>