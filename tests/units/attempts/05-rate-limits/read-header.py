# %% right: datetime arithmetic
from contextlib import suppress
from datetime import datetime, timezone


def retry_after(headers):
    with suppress(TypeError, ValueError):
        return max(float(headers.get("retry-after-ms")) / 1000, 0)
    text = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(float(text), 0)
    with suppress(ValueError):
        return max((parsedate_to_datetime(text) - datetime.now(timezone.utc)).total_seconds(), 0)


# %% right: patterns and a time tuple
import re
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers):
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"-?\d+(\.\d+)?", headers.get(name, "")):
            return max(0, float(headers[name]) / per_second)
    date = parsedate_tz(headers.get("retry-after"))
    return date and max(0, math.ceil(mktime_tz(date) - time.time()))


# %% wrong: takes milliseconds for seconds | fails: numbers | says: Turn milliseconds
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]))
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text))
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None


# %% wrong: returns the date itself | fails: dates | says: from now until then
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text))
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp())
    except ValueError:
        return None


# %% wrong: lets a past date go negative | fails: dates | says: in the past
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text))
    except ValueError:
        pass
    try:
        return parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return None


# %% wrong: reads whole seconds only | fails: which-wins | says: a fraction
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, int(text))
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None


# %% wrong: takes zero for missing | fails: which-wins | says: Zero or less
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text)) or None
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None


# %% wrong: returns zero for missing | fails: unreadable | says: return None
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text))
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return 0


# %% wrong: raises on unreadable milliseconds | fails: unreadable | says: go on to the other
def retry_after(headers):
    try:
        return max(0, float(headers["retry-after-ms"]) / 1000)
    except KeyError:
        text = headers.get("retry-after", "")
    try:
        return max(0, float(text))
    except ValueError:
        pass
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None


# %% wrong: hard-codes the visible case | fails: which-wins | says: it wins
def retry_after(headers):
    return 17 if "retry-after" in headers else 1.5


# %% right: from the classroom edition alone
import re
from datetime import UTC, datetime


def retry_after(headers):
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        text = headers.get(name, "").strip()
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text):
            return max(float(text) / per_second, 0)
    try:
        moment = parsedate_to_datetime(text)
    except ValueError:
        return None
    return max((moment - datetime.now(UTC)).total_seconds(), 0)


# %% wrong: reads whole milliseconds only | fails: which-wins | says: with a fraction
def retry_after(headers):
    try:
        return max(0.0, int(headers["retry-after-ms"]) / 1000)
    except (KeyError, ValueError):
        pass
    value = headers.get("retry-after")
    if value is None:
        return None
    try:
        return max(0.0, float(value))
    except ValueError:
        pass
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
