# %% right: a subclass with lives left
class Tripped(CircuitOpen):
    pass


class Guard(Runnable):
    def __init__(self, model, threshold):
        self.model, self.threshold, self.left = model, threshold, threshold

    def invoke(self, input, config=None, **kwargs):
        if not self.left:
            raise Tripped("the provider is down")
        try:
            reply = self.model.invoke(input, config)
        except Exception as error:
            self.left -= isinstance(error, OUTAGE)
            raise
        self.left = self.threshold
        return reply


def trip_after(model, threshold):
    return Guard(model, threshold)


# %% right: keeps the errors and logs
import logging


def trip_after(model, threshold):
    errors = []

    def invoke(prompt, config):
        if len(errors) == threshold:
            raise CircuitOpen from errors[-1]
        try:
            reply = model.invoke(prompt, config)
            errors.clear()
            return reply
        except OUTAGE as error:
            logging.getLogger("breaker").warning("failed: %s", error)
            errors.append(error)
            raise

    return RunnableLambda(invoke)


# %% wrong: one failure too many | fails: opens | says: Pass on `threshold` failures
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures > threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except OUTAGE:
            failures += 1
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% wrong: never resets | fails: in-a-row | says: after a success
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures >= threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except OUTAGE:
            failures += 1
            raise
        return reply

    return RunnableLambda(invoke)


# %% wrong: misses timeouts | fails: in-a-row | says: every error in `OUTAGE`
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures >= threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except (ModelAPIError, ModelConnectionError):
            failures += 1
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% wrong: counts everything | fails: other-errors | says: neither a failure
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures >= threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except Exception:
            failures += 1
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% wrong: takes a bad request for a success | fails: other-errors | says: nor a success
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures >= threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except OUTAGE:
            failures += 1
            raise
        except Exception:
            failures = 0
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% wrong: a global count | fails: own-count | says: not a global
def trip_after(model, threshold):
    global failures
    failures = 0

    def invoke(prompt):
        global failures
        if failures >= threshold:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except OUTAGE:
            failures += 1
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% wrong: hard-codes the visible case | fails: in-a-row | says: up to `threshold`
def trip_after(model, threshold):
    failures = 0

    def invoke(prompt):
        nonlocal failures
        if failures >= 2:
            raise CircuitOpen()
        try:
            reply = model.invoke(prompt)
        except OUTAGE:
            failures += 1
            raise
        failures = 0
        return reply

    return RunnableLambda(invoke)


# %% right: from the classroom edition alone
def trip_after(model, threshold):
    class Fuse(Runnable):
        def __init__(self):
            self.streak = []

        def invoke(self, input, config=None, **kwargs):
            if len(self.streak) == threshold:
                raise CircuitOpen("down") from self.streak[-1]
            try:
                reply = model.invoke(input, config, **kwargs)
            except Exception as error:
                if isinstance(error, OUTAGE):
                    self.streak.append(error)
                raise error
            self.streak.clear()
            return reply

    return Fuse()
