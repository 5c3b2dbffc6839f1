# %% right: a class with a lock as the probe's ticket
class Guard:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown = threshold, cooldown
        self.lock, self.ticket = threading.RLock(), threading.Lock()
        self.count, self.opened = 0, None

    def admit(self):
        with self.lock:
            if self.opened is None:
                return "call"
            if time.time() >= self.opened + self.cooldown and self.ticket.acquire(blocking=False):
                return "probe"

    def record(self, role, ok):
        with self.lock:
            if role == "probe" or self.opened is None:
                self.count = 0 if ok else self.count + 1
                self.opened = time.time() if self.count >= self.threshold else None


def with_breaker(primary, backup, threshold, cooldown):
    guard = Guard(threshold, cooldown)

    def invoke(prompt):
        if role := guard.admit():
            try:
                reply = primary.invoke(prompt)
                guard.record(role, True)
                return reply
            except OUTAGE:
                guard.record(role, False)
            finally:
                if role == "probe":
                    guard.ticket.release()
        return backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% right: timestamps, and routes by returning the backup
from time import perf_counter


def with_breaker(primary, backup, threshold, cooldown):
    state = {"count": 0, "opened": float("-inf"), "probes": 0}

    def route(prompt):
        sent, probe = perf_counter(), state["count"] >= threshold
        if probe and (state["probes"] or sent - state["opened"] < cooldown):
            return backup
        state["probes"] += probe
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            print("primary failed")
            if sent > state["opened"]:
                state["count"] += 1
                if state["count"] >= threshold:
                    state["opened"] = perf_counter()
            return backup
        finally:
            state["probes"] -= probe
        if sent > state["opened"]:
            state["count"] = 0
        return reply

    return RunnableLambda(route)


# %% wrong: only a fallback | fails: falls-back | says: sends nothing
def with_breaker(primary, backup, threshold, cooldown):
    return primary.with_fallbacks([backup], exceptions_to_handle=OUTAGE)


# %% wrong: lets everyone probe | fails: one-probe | says: one probe at a time
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: holds the lock during the request | fails: one-probe | says: hold no lock
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    lock = threading.Lock()

    def locked(prompt):
        with lock:
            return invoke(prompt)

    return RunnableLambda(locked)


# %% wrong: closes on a late success | fails: old-news | says: late success
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply:
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: restarts on a late failure | fails: old-news | says: late failure
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: a bad probe blocks it for ever | fails: other-errors | says: free to probe again
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: falls back on any error | fails: other-errors | says: reaches the caller
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except Exception:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: never resets when closed | fails: counts | says: in a row
def with_breaker(primary, backup, threshold, cooldown):
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and probe:
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% wrong: hard-codes the visible case | fails: counts | says: up to `threshold`
def with_breaker(primary, backup, threshold, cooldown):
    threshold, cooldown = 2, 30
    failures, until, probing = 0, 0, False

    def invoke(prompt):
        nonlocal failures, until, probing
        probe = failures >= threshold
        if probe:
            if probing or time.monotonic() < until:
                return backup.invoke(prompt)
            probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            if probe or failures < threshold:
                failures, until = failures + 1, time.monotonic() + cooldown
            reply = None
        finally:
            probing = probing and not probe
        if reply and (probe or failures < threshold):
            failures = 0
        return reply or backup.invoke(prompt)

    return RunnableLambda(invoke)


# %% right: from the classroom edition alone
def with_breaker(primary, backup, threshold, cooldown):
    lock = threading.Lock()
    failures, opened_at, probing = 0, None, False

    def guarded(prompt):
        nonlocal failures, opened_at, probing
        with lock:
            probe = opened_at is not None
            if probe:
                if probing or time.monotonic() - opened_at < cooldown:
                    raise CircuitOpen()
                probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            with lock:
                if probe or opened_at is None:
                    failures += 1
                    if failures >= threshold:
                        opened_at = time.monotonic()
            raise
        else:
            with lock:
                if probe or opened_at is None:
                    failures, opened_at = 0, None
            return reply
        finally:
            if probe:
                with lock:
                    probing = False

    return RunnableLambda(guarded).with_fallbacks(
        [backup], exceptions_to_handle=(*OUTAGE, CircuitOpen)
    )


# %% wrong: calls the backup under the lock | fails: one-probe | says: hold no lock
def with_breaker(primary, backup, threshold, cooldown):
    lock = threading.Lock()
    failures, opened_at, probing = 0, None, False

    def guarded(prompt):
        nonlocal failures, opened_at, probing
        with lock:
            probe = opened_at is not None
            if probe:
                if probing or time.monotonic() - opened_at < cooldown:
                    return backup.invoke(prompt)
                probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            with lock:
                if probe or opened_at is None:
                    failures += 1
                    if failures >= threshold:
                        opened_at = time.monotonic()
            raise
        else:
            with lock:
                if probe or opened_at is None:
                    failures, opened_at = 0, None
            return reply
        finally:
            if probe:
                with lock:
                    probing = False

    return RunnableLambda(guarded).with_fallbacks(
        [backup], exceptions_to_handle=(*OUTAGE, CircuitOpen)
    )


# %% wrong: any request ends the probe | fails: old-news | says: the probe itself
def with_breaker(primary, backup, threshold, cooldown):
    lock = threading.Lock()
    failures, opened_at, probing = 0, None, False

    def guarded(prompt):
        nonlocal failures, opened_at, probing
        with lock:
            probe = opened_at is not None
            if probe:
                if probing or time.monotonic() - opened_at < cooldown:
                    raise CircuitOpen()
                probing = True
        try:
            reply = primary.invoke(prompt)
        except OUTAGE:
            with lock:
                if probe or opened_at is None:
                    failures += 1
                    if failures >= threshold:
                        opened_at = time.monotonic()
            raise
        else:
            with lock:
                if probe or opened_at is None:
                    failures, opened_at = 0, None
            return reply
        finally:
            with lock:
                probing = False

    return RunnableLambda(guarded).with_fallbacks(
        [backup], exceptions_to_handle=(*OUTAGE, CircuitOpen)
    )
