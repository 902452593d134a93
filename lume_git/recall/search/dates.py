"""The dates that a question names: `2026-04-11`, "in May 2023", "on 3 June", "3 days ago"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from lume_git.config import Rung
from lume_git.journal.periods import MONTHS, Period, read_period

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
# ASCII boundaries, since Chinese puts no space after a date.
_IN_DIGITS = r"(?a)\b[12]\d{3}(?:-(?:\d\d(?:-\d\d)?|[Ww]\d\d?|[Qq]\d)|/\d\d/\d\d)(?:\b|(?=T\d))"
# With dots the day comes first. With slashes it may be second, and both readings are taken.
_YEAR_LAST = r"(?a)(?<![\w./])(\d\d?)([./])(\d\d?)\2([12]\d{3})(?![\w/]|\.\d)"
_IN_WORDS = (
    rf"(?ai)\b(?:(?P<before>{_DAY}) (?:of )?)?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?P<after>{_DAY})\b)?(?:,? ?(?:of )?(?P<year>[12]\d{{3}})\b)?"
)
_RUSSIAN_MONTHS = "январ феврал март апрел ма(?=[яе]) июн июл август сентябр октябр ноябр декабр"
_IN_RUSSIAN = (
    rf"(?i)\b(?:(\d\d?) )?({_RUSSIAN_MONTHS.replace(' ', '|')})[аяе]\b(?: ([12]\d{{3}})\b)?"
)
# The period, and how many of them back.
_PHRASES: dict[tuple[Rung, int], str] = {
    ("day", 0): "today|this morning|this afternoon|tonight|heute|今天|今日|오늘|сегодня",
    ("day", 1): "yesterday|last night|gestern|昨天|昨晚|昨日|어제|вчера",
    ("day", 2): "day before yesterday|vorgestern|前天|一昨日|그저께|позавчера",
    ("week", 0): "this week|diese woche|本周|这周|今週|이번 주|этой неделе",
    ("week", 1): "last week|letzte woche|上周|先週|지난주|прошлой неделе",
    ("week", 2): "week before last|上上周|先々週|позапрошлой неделе",
    ("month", 0): "this month|diesen monat|这个月|本月|今月|이번 달|этом месяце",
    ("month", 1): "last month|letzten monat|上个月|先月|지난달|прошлом месяце",
    ("quarter", 0): "this quarter",
    ("quarter", 1): "last quarter",
}
_RELATIVE = {phrase: when for when, phrases in _PHRASES.items() for phrase in phrases.split("|")}
_COUNTS = {
    name: count
    for names in (
        "one two three four five six seven eight nine ten",
        " ".join("一两三四五六七八九十"),
    )
    for count, name in enumerate(names.split(), 1)
} | {"a": 1, "a couple of": 2, "a few": 3, "два": 2, "две": 2, "три": 3}
_COUNT = rf"\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"
# A unit's days, and by how many days a person who counts in it may be off.
_UNITS = {
    "days?|天|日|일|день|дн(?:я|ей)": (1, 0),
    "weeks?|周|个?星期|週間|주|недел[юиь]": (7, 3),
    "months?|个月|ヶ月|달|месяц(?:а|ев)?": (30, 15),
    "years?|год|года|лет": (365, 120),
}
_UNIT = "|".join(_UNITS)
_AGO = rf"(?i)(?<![a-zа-я\d])(?:({_COUNT}) ?)?({_UNIT}) ?(?:ago\b|назад|前|전)"
_PAST = rf"(?i)\b(?:the )?(?:last|past) ({_COUNT}) ({_UNIT})\b"
_WEEKDAYS = (
    "monday|montag|понедельник|周一|星期一",
    "tuesday|dienstag|вторник|周二|星期二",
    "wednesday|mittwoch|среду|周三|星期三",
    "thursday|donnerstag|четверг|周四|星期四",
    "friday|freitag|пятницу|周五|星期五",
    "saturday|samstag|субботу|周六|星期六|weekend|wochenende|周末",
    "sunday|sonntag|воскресенье|周日|星期天|weekend|wochenende|周末",
)
# "Deploys on Fridays" and "the Friday report" name no day.
_ON_A_WEEKDAY = r"(?i)(?:\b(?:on|last|this|since|am|во?|over the|at the) |(?=[周星]))({})(?![a-z])"
_YEARS_BACK = 12


class Span(NamedTuple):
    first: date
    last: date


def named_dates(text: str, today: date) -> tuple[list[Span], str]:
    """The spans that `text` names, and the rest of it. A date with no year is in any year."""
    spans: list[Span] = []

    def take(periods: list[Period | None], match: re.Match[str]) -> str:
        spans.extend(Span(period.start, period.end) for period in periods if period)
        return " " if any(periods) else match[0]

    def in_digits(match: re.Match[str]) -> str:
        return take([read_period(match[0].replace("/", "-"))], match)

    def year_last(match: re.Match[str]) -> str:
        periods = _periods(match[4], int(match[3]), match[1], today)
        if match[2] == "/" and int(match[1]) != int(match[3]):
            periods += _periods(match[4], int(match[1]), match[3], today)
        return take(periods, match)

    def in_characters(match: re.Match[str]) -> str:
        return take(_periods(match[1], int(match[2]), match[3], today), match)

    def in_words(match: re.Match[str]) -> str:
        day = match["before"] or match["after"]
        # "May" and "Jan" are also a verb and a name.
        led = re.search(r"(?i)\b(in|of|during|since|early|late|mid|last) $", text[: match.start()])
        if not (day or match["year"] or led):
            return match[0]
        month = [name[:3] for name in MONTHS].index(match["month"][:3].title()) + 1
        return take(
            _periods(match["year"], month, day and day.lower().rstrip("stndrh"), today), match
        )

    def relative(match: re.Match[str]) -> str:
        rung, back = _RELATIVE.get(match[0].lower(), ("day", 0))
        period = Period.containing(rung, today)
        for _ in range(back):
            period = period.previous
        return take([period], match)

    def in_russian(match: re.Match[str]) -> str:
        starts = enumerate(_RUSSIAN_MONTHS.split(), 1)
        month = next(n for n, start in starts if re.match(start, f"{match[2].lower()}я"))
        return take(_periods(match[3], month, match[1], today), match)

    def ago(match: re.Match[str]) -> str:
        if not match[1] and not match[0].lower().endswith("назад"):  # Russian leaves out "one".
            return match[0]
        days, leeway = _length(match[1] or "1", match[2])
        if match[1] and " " in match[1]:  # "A few days" may be two or four.
            leeway += _length("1", match[2])[0]
        spans.append(Span(today - timedelta(days + leeway), today - timedelta(days - leeway)))
        return " "

    def past(match: re.Match[str]) -> str:
        spans.append(Span(today - timedelta(_length(match[1], match[2])[0]), today))
        return " "

    def relative_year(match: re.Match[str]) -> str:
        number = today.year - 1 if match[1].lower() == "last" else today.year
        spans.append(Span(date(number, 1, 1), date(number, 12, 31)))
        return " "

    def year(match: re.Match[str]) -> str:
        spans.append(Span(date(int(match[1]), 1, 1), date(int(match[1]), 12, 31)))
        return " "

    text = re.sub(_IN_DIGITS, in_digits, text)
    text = re.sub(_YEAR_LAST, year_last, text)
    if not text.isascii():
        text = re.sub(_IN_RUSSIAN, in_russian, text)
        text = re.sub(
            r"(?:(\d{4})[年년] ?)?(\d\d?)[月월] ?(?:(\d\d?)[日号일])?", in_characters, text
        )
    text = re.sub(_IN_WORDS, in_words, text)
    # A weekday stays among the words too: "do we deploy on Friday?" may ask for a rule.
    if not spans:
        spans += _weekdays(text, today)
    # Each pattern takes a millisecond to compile, so only one that may match is tried.
    folded = text.lower()
    if said := sorted((phrase for phrase in _RELATIVE if phrase in folded), key=len, reverse=True):
        text = re.sub(rf"(?i)(?<![a-zа-я])(?:{'|'.join(said)})(?![a-zа-я])", relative, text)
    if any(word in folded for word in ("ago", "назад", "前", "전")):
        text = re.sub(_AGO, ago, text)
    if "last " in folded or "past " in folded:
        text = re.sub(_PAST, past, text)
    text = re.sub(r"(?i)\b(this|last) year\b", relative_year, text)
    text = re.sub(r"(?i)\b(?:in|of|during|summer|winter|spring|autumn) (20\d\d)\b", year, text)
    return spans, text


def with_aftermath(span: Span) -> Span:
    """Things are often written down some days after they happen."""
    return Span(span.first - timedelta(days=1), span.last + timedelta(days=7))


def _weekdays(text: str, today: date) -> list[Span]:
    """The latest such day before today."""
    spans = []
    for weekday, names in enumerate(_WEEKDAYS):
        said = "|".join(name for name in names.split("|") if name in text.lower())
        if said and re.search(_ON_A_WEEKDAY.format(said), text):
            day = today - timedelta((today.weekday() - weekday) % 7 or 7)
            spans.append(Span(day, day))
    return spans


def _length(count: str, unit: str) -> tuple[int, int]:
    """In days, with the unit's leeway."""
    days, leeway = next(size for names, size in _UNITS.items() if re.fullmatch(names, unit, re.I))
    return days * (int(count) if count.isdecimal() else _COUNTS.get(count.lower(), 1)), leeway


def _periods(year: str | None, month: int, day: str | None, today: date) -> list[Period | None]:
    years = [int(year)] if year else range(today.year - _YEARS_BACK, today.year + 1)
    tail = f"-{int(day):02}" if day else ""
    return [read_period(f"{one}-{month:02}{tail}") for one in years]
