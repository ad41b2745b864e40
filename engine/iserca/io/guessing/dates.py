"""Dates as people and programs write them. They are only recognized, never parsed."""

_YEAR = r"(19|20)\d\d"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?"
    r"|oct(ober)?|(nov|dec)(ember)?)\.?"
)
_DAY = r"\d{1,2}(st|nd|rd|th|er)?"
_FORMS = (
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}",
    r"\d{1,2}:\d\d",
    r"\d{8}t\d{4}",
    rf"{_YEAR}[-/ ]?[qw]\d|{_YEAR}[-/]\d\d|(q\d|\d\d?)[-/ ]{_YEAR}",
    r"\d{4}[年년] ?\d{1,2}[月월]( ?\d{1,2}[日일])?",
    rf"{_DAY}[-. ]*{_MONTH}|{_MONTH}[- ]{_DAY}",
    rf"{_DAY}[-. ]+(de |of )?\pL{{3,}}[-., ]+(de )?{_YEAR}( \pL)?",  # a month in any language
)
_WEEKDAY = r"(\pL{2,9}\.?,? )?"
_TIME = r"([-+:.,t \dz]|[ap]m|at|uhr|utc|gmt|[a-z]{1,3}[sd]t|[cew]et)*"

WRITTEN_DATE = rf"(?i)^{_WEEKDAY}({'|'.join(_FORMS)}){_TIME}$"
MONTH_AS_DECIMAL = rf"^(0[1-9]|1[0-2])\.{_YEAR}$"  # 03.2024

_EPOCH = (6e8, 2.5e9)  # 1989 to 2049, in seconds
_STAMPS = (
    *((_EPOCH[0] * unit, _EPOCH[1] * unit) for unit in (1, 1e3, 1e6, 1e9)),
    *((19_000_100 * unit, 21_001_232 * unit) for unit in (1, 1e4, 1e6)),  # 20240131, with a time
)


def are_stamps(low: float, high: float) -> bool:
    """Whether numbers in this range are dates under any name."""
    is_months = 195_000 < low < high < 205_000 and {low % 100, high % 100} <= set(range(1, 13))
    return is_months or any(first < low and high < last for first, last in _STAMPS)


def are_years(low: float, high: float) -> bool:
    return 1800 < low <= high < 2200


def are_serial_days(low: float, high: float) -> bool:
    """As a spreadsheet counts the days of 1990 to 2049."""
    return 32_874 <= low <= high <= 54_789
