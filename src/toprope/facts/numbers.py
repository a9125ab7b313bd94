"""Numbers and sums of money as people write them, in any country."""

import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

LOCALES = (
    *("en_US", "en_GB", "de_DE", "de_CH", "fr_FR", "es_ES", "es_MX", "pt_BR", "it_IT", "nl_NL", "pl_PL", "cs_CZ"),
    *("sv_SE", "da_DK", "nb_NO", "tr_TR", "ru_RU", "uk_UA", "ar_AE", "hi_IN", "id_ID", "ja_JP", "ko_KR", "zh_CN"),
)
"""Whose names for currencies and months are known. Symbols and ISO codes are known for all."""
LONGEST = 60

_GROUPS = r"[1-9]\d{0,2}(?:G\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3}|\d+"
_CONVENTIONS = [
    (re.compile(rf"(?:{_GROUPS.replace('G', f'[{groups}]')})(?:[{point}]\d+)?|[{point}]\d+"), groups, point)
    for groups, point in ((", '_", "."), (". '", ","))
]
_FIGURE = r"\d(?:\d|[.,'_]\d| \d{3}(?!\d))*"
_WHOLE = re.compile(rf"([-+]?) ?(\D*?) ?([-+]?)([.,]?{_FIGURE})([eE][-+]?\d{{1,3}})? ?(\D*)")
_NO_CENTS = re.compile(r"(?<=\d)([.,])-{1,2}")
_IN_TEXT = re.compile(rf"(?<![\d.,]){_FIGURE}")
_MARK_BEFORE, _MARK_AFTER = re.compile(r"([^\s\d(\[\"']+) ?$"), re.compile(r"(?:[.,]-)? ?([^\W\d_]+|[^\w\s])")
_VARIANTS = str.maketrans({"’": "'", "−": "-", "–": "-", "٫": ".", "٬": "'"})
# These are written with no space before the next word.
_EASTERN_MARKS = ("円", "元", "圆", "块", "원", "ユーロ", "ドル", "美元", "欧元", "유로", "달러")


def plain_digits(text: str) -> str:
    """With ASCII digits, spaces and signs."""
    if text.isascii():
        return text
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text)).translate(_VARIANTS)


@cache
def _currency_codes() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(get_global("all_currencies"))


@cache
def _currency_words() -> frozenset[str]:
    from babel import Locale
    from babel.numbers import get_currency_name, get_territory_currencies

    words = {"rmb", "eur", "usd", "gbp", "chf", "jpy", "cad", "aud", "inr", "rs", "руб"}
    for locale in map(Locale.parse, LOCALES):
        for code in ("EUR", "USD", *get_territory_currencies(locale.territory or "")):
            for count in (1, 2, 5):
                name = get_currency_name(code, count, locale).lower()
                words |= {name, *(word for word in re.split("[ -]", name) if len(word) > 3)}
            words.add(locale.currency_symbols.get(code, "").lower().rstrip("."))
    # A lone letter may be a multiplier: 5 k.
    return frozenset(word for word in words if len(word) > 1)


def _is_currency(mark: str) -> bool:
    if not mark:
        return False
    has_symbol = len(mark) <= 4 and unicodedata.category(mark[-1]) == "Sc"
    # 5k€ and 5M$ are not 5.
    if has_symbol:
        return len(mark) == 1 or (mark[:-1].isupper() and mark[:-1] not in ("K", "M", "B", "G", "T"))
    if mark in _EASTERN_MARKS or (mark.isupper() and mark in _currency_codes()):
        return True
    return mark[0].isalpha() and mark.lower().rstrip(".") in _currency_words()


def _has_thousandths(mark: str) -> bool:
    from babel.numbers import get_currency_precision

    return get_currency_precision(mark) > 2


def _figure(text: str) -> tuple[float, ...]:
    found = (
        float(text.translate(dict.fromkeys(map(ord, groups))).replace(point, "."))
        for shape, groups, point in _CONVENTIONS
        if shape.fullmatch(text)
    )
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def _written(text: str) -> tuple[float, ...]:
    found = _WHOLE.fullmatch(_NO_CENTS.sub(r"\g<1>00", plain_digits(text).strip()))
    if found is None:
        return ()
    sign, before, inner_sign, figure, exponent, after = found.groups("")
    values = _figure(figure)
    if not values or (sign and inner_sign) or not all(_is_currency(mark) for mark in (before, after) if mark):
        return ()
    negative = "-" in (sign, inner_sign)
    return tuple((-1 if negative else 1) * (float(f"{value:f}{exponent}") if exponent else value) for value in values)


def readings(value: object) -> tuple[float, ...]:
    """Each number that the value can mean: none if it cannot be read, and two for `1,500`, the English one first."""
    if isinstance(value, str):
        return _written(value) if len(value) <= LONGEST else ()
    if isinstance(value, bool):
        return ()
    if isinstance(value, int):
        return (float(value) if value.bit_length() < 1000 else math.inf if value > 0 else -math.inf,)
    return (float(value),) if isinstance(value, float | Decimal) and not math.isnan(value) else ()


def numbers_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each number of a text that is no part of an id or a date: its text, and whether it is money."""
    text = plain_digits(text)
    for found in _IN_TEXT.finditer(text):
        start, end = found.span()
        before, after = text[max(start - 12, 0) : start], text[end : end + 30]
        mark_before, mark_after = _MARK_BEFORE.search(before), _MARK_AFTER.match(after)
        marks = [mark_before[1] if mark_before else "", mark_after[1] if mark_after else ""]
        leads = _is_currency(marks[0][-1:]) or _is_currency(marks[0])
        joined_before = re.search(r"[A-Za-z#_]$|\w[-/:]$", before, re.ASCII) and not leads
        money = leads or _is_currency(marks[1]) or after.lstrip().startswith(_EASTERN_MARKS)
        scaled = re.match(r"[kKmM]\b| ?[万萬千億亿만천]", after)
        joined_after = re.match(r"[A-Za-z_]|[-/:]\d", after) and not _is_currency(marks[1])
        if not (joined_before or joined_after or scaled) and (money or _figure(found[0])):
            # Nobody asks for a thousandth of a euro, so `1,200 euros` is not ambiguous. `1.200 KWD` is.
            in_thousands = money and len(_figure(found[0])) > 1 and not any(map(_has_thousandths, marks))
            yield re.sub("[.,]", "", found[0]) if in_thousands else found[0], money
