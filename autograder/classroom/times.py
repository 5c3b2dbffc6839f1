"""Dates, zones and durations as people write them. What could mean two things is refused."""

import re
import warnings
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from autograder.errors import CourseError

_EXAMPLE = "Write it like 2027-03-01 23:59 or 2027-03-01T23:59-05:00."
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION = re.compile(
    r"\+?(\d{1,5}(?:\.\d+)?)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)"
)


@cache
def zone(name: str) -> ZoneInfo:
    """The zone with this IANA name, in any letter case."""
    # Not abbreviations: the zone called EST ignores daylight saving time, unlike those who say it.
    known = {key.lower(): key for key in available_timezones() if "/" in key or key == "UTC"}
    if name.strip().lower() not in known:
        raise CourseError(
            f"{name!r} is not a time zone. Use a name like Asia/Kolkata, America/New_York or UTC."
        )
    return ZoneInfo(known[name.strip().lower()])


def parse(text: str) -> datetime:
    """A date and time, with its offset if it has one. A date alone means the end of that day."""
    # dateutil follows POSIX in reading UTC+2 as two hours behind UTC. People mean ahead.
    spelled = re.sub(r"(?i)(?:UTC|GMT)\s*(?=[+-]\d)", "", text.strip())
    if not re.search(r"\d{4}", spelled) or len(spelled) > 100:
        raise CourseError(f"{text!r} is not a full date with a four-digit year. {_EXAMPLE}")

    def offset(name: str | None, seconds: int | None) -> int | None:
        if name and seconds is None:
            raise CourseError(f"{name} in {text!r} could be several time zones. {_EXAMPLE}")
        return seconds

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        with warnings.catch_warnings(action="ignore"):
            return parser.parse(spelled, default=default, dayfirst=dayfirst, tzinfos=offset)

    try:
        moment = read(datetime(2000, 1, 1))
        other = read(datetime(2004, 3, 3, 1), dayfirst=not re.match(r"\d{4}", spelled))
        moment.utcoffset()
    except (ValueError, OverflowError) as error:
        raise CourseError(f"{text!r} is not a date and time. {_EXAMPLE}") from error
    if moment.date() != other.date():
        raise CourseError(f"{text!r} could be more than one day. {_EXAMPLE}")
    if not 1970 < moment.year < 3000:
        raise CourseError(f"{text!r} is in the year {moment.year}. {_EXAMPLE}")
    if moment.hour != other.hour:
        return moment.replace(hour=23, minute=59, second=59)
    return moment


def instant(text: str, local: tzinfo | None) -> datetime:
    """The one moment that `text` means to someone who lives in the zone `local`."""
    moment = parse(text)
    if moment.tzinfo is None:
        if local is None:
            raise CourseError(
                f"{text!r} names no time zone. Add --timezone (Asia/Kolkata, say) or an offset."
            )
        moment = moment.replace(tzinfo=local)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise CourseError(f"The clocks change around {text!r} in {local}. Add an offset.")
    return moment.astimezone(UTC)


def is_duration(text: str) -> bool:
    return text.strip() == "0" or bool(_DURATION.fullmatch(text.strip().lower()))


def duration(text: str) -> timedelta:
    """A length of time with its unit, such as 15m, 2 hours or 1d."""
    if text.strip() == "0":
        return timedelta()
    if not (found := _DURATION.fullmatch(text.strip().lower())):
        raise CourseError(f"{text!r} is not a length of time. Write it like 15m, 2h or 1d.")
    return timedelta(seconds=float(found[1]) * _SECONDS[found[2][0]])


def show(moment: datetime, local: tzinfo | None) -> str:
    return moment.astimezone(local or UTC).isoformat(sep=" ", timespec="seconds")
