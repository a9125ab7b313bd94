from datetime import UTC, date, datetime

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from toprope.facts import dates, numbers


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((text, (1500,)) for text in ("1.500,00", "1 500,00 €", "1\u202f500,00\xa0€", "$1,500.00", "CHF 1'500.–")),
        *(
            (text, (1500,))
            for text in ("1500 euros", "1500 eur", "１５００円", "١٥٠٠", "1.5e3", "1.500,- €", "R$ 1500")
        ),
        ("24,50", (24.5,)),
        ("0.125", (0.125,)),
        (".5", (0.5,)),
        ("₹1,50,000", (150_000,)),
        ("1.234.567", (1_234_567,)),
        ("-$5", (-5,)),
        ("€ −5", (-5,)),
        ("1,500", (1500, 1.5)),
        ("1.500 €", (1.5, 1500)),
        *((text, ()) for text in ("", "all", "1.5k", "2 K", "5k€", "3 MIO", "2 million", "25 cents", "1万", "10-20")),
        *((text, ()) for text in ("1,50,0", "15 00", "NaN", "(25)", "20%", "0x10", True, float("nan"), "9" * 100)),
    ],
)
def test_readings_of_a_number(written, expected):
    assert numbers.readings(written) == expected


@given(st.integers(0, 10**10), st.sampled_from([name for name in numbers.LOCALES if name != "ar_AE"]))
def test_a_sum_as_any_locale_writes_it_is_read_one_way(cents, locale):
    assert numbers.readings(format_currency(cents / 100, "EUR", locale=locale)) == (cents / 100,)


@given(st.text("0123456789.,-+' €eE/٣年", max_size=14))
def test_any_text_is_read_or_refused(text):
    assert len(numbers.readings(text)) <= 2
    assert len(dates.readings(text)) <= 2


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("Order AB-10442 came 9 days late, refund 24,50 € please", ["24,50"]),
        ("only the 400 euros, by 2027-01-31", ["400"]),
        ("about $1,200, or EUR 30, or 1.200 KWD.", ["1200", "30", "1.200"]),
        ("3000円だけ返金してください", ["3000"]),
        ("请退款¥88，谢谢", ["88"]),
        ("верните 500 рублей", ["500"]),
        ("I ordered 5 all broken, try 2 again, code 772031", []),
        ("not $5k", []),
    ],
)
def test_sums_in_a_sentence(text, sums):
    assert [number for number, money in numbers.numbers_in(text) if money] == sums


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((text, [date(2027, 3, 14)]) for text in ("2027-03-14", "14.03.2027", "3/14/2027", "2027年3月14日")),
        *((text, [date(2027, 3, 14)]) for text in ("14 March 2027", "Mar 14th, 2027", "14 de marzo de 2027")),
        ("14. März 2027", [date(2027, 3, 14)]),
        ("03/04/2027", [date(2027, 4, 3), date(2027, 3, 4)]),
        ("2027-03-14T10:00:00Z", [datetime(2027, 3, 14, 10, tzinfo=UTC)]),
        ("Sun, 14 Mar 2027 10:00:00 GMT", [datetime(2027, 3, 14, 10, tzinfo=UTC)]),
        *((text, []) for text in ("2027-02-30", "last week", "March 2027", "14/03/27")),
    ],
)
def test_readings_of_a_date(written, expected):
    assert list(dates.readings(written)) == expected
