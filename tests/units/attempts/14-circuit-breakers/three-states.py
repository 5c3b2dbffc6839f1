# %% right: stores its state and uses the wall clock
from datetime import datetime, timedelta


class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.rest = threshold, timedelta(seconds=cooldown)
        self.mode, self.count, self.until = "closed", 0, None

    def state(self):
        if self.mode == "open" and datetime.now() > self.until:
            self.mode = "half-open"
        return self.mode

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen(f"until {self.until}")
        try:
            result = work()
        except OUTAGE:
            self.count += 1
            if self.mode == "half-open" or self.count == self.threshold:
                self.mode, self.count, self.until = "open", 0, datetime.now() + self.rest
            raise
        self.mode, self.count = "closed", 0
        return result


# %% right: a timer
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.left, self.mode = (
            threshold,
            cooldown,
            threshold,
            "closed",
        )

    def state(self):
        return self.mode

    def call(self, work):
        if self.mode == "open":
            raise CircuitOpen
        try:
            result = work()
        except OUTAGE:
            self.left -= 1
            if self.left <= 0:
                self.mode = "open"
                threading.Timer(self.cooldown, setattr, (self, "mode", "half-open")).start()
            raise
        self.left, self.mode = self.threshold, "closed"
        return result


# %% wrong: never closes | fails: cycle | says: let them in after it
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "half-open"

    def call(self, work):
        if self.state() != "closed":
            raise CircuitOpen()
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% wrong: times from the start of the call | fails: cooldown | says: when the failure comes back
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "half-open"

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen()
        began = time.monotonic()
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = began
            raise
        self.failures = 0
        return result


# %% wrong: refusals restart the cooldown | fails: cooldown | says: does not restart it
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "half-open"

    def call(self, work):
        if self.state() == "open":
            self.at = time.monotonic()
            raise CircuitOpen()
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% wrong: closes without a probe | fails: cooldown | says: One failed probe
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "half-open"

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen()
        if self.state() == "half-open":
            self.failures = 0
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% wrong: counts everything | fails: states | says: outside `OUTAGE`
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "half-open"

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen()
        try:
            result = work()
        except Exception:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% wrong: never reports half-open | fails: states | says: look at the clock
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < self.cooldown else "closed"

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen()
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% wrong: hard-codes the visible case | fails: cooldown | says: cooldown
class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown, self.failures, self.at = threshold, cooldown, 0, 0

    def state(self):
        if self.failures < self.threshold:
            return "closed"
        return "open" if time.monotonic() - self.at < 30 else "half-open"

    def call(self, work):
        if self.state() == "open":
            raise CircuitOpen()
        try:
            result = work()
        except OUTAGE:
            self.failures += 1
            self.at = time.monotonic()
            raise
        self.failures = 0
        return result


# %% right: from the classroom edition alone
from datetime import datetime, timedelta


class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold = self.lives = threshold
        self.cooldown = timedelta(seconds=cooldown)
        self.mode = "closed"

    def state(self):
        if self.mode == "open" and datetime.now() >= self.until:
            self.mode = "half-open"
        return self.mode

    def call(self, work):
        mode = self.state()
        if mode == "open":
            raise CircuitOpen
        try:
            result = work()
        except OUTAGE:
            self.lives -= 1
            if mode == "half-open" or self.lives == 0:
                self.mode, self.until = "open", datetime.now() + self.cooldown
            raise
        self.mode, self.lives = "closed", self.threshold
        return result
