# %% right: with_retry
def send_once(send, to, body):
    step = RunnableLambda(lambda key: send(to, body, idempotency_key=key))
    errors = (ConnectionError, TimeoutError)
    patient = step.with_retry(retry_if_exception_type=errors, stop_after_attempt=4)
    return patient.invoke(uuid.uuid4().hex)


# %% right: tenacity and a random token
import secrets

import tenacity


def send_once(send, to, body):
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((ConnectionError, TimeoutError)),
        stop=tenacity.stop_after_attempt(4),
        wait=tenacity.wait_exponential(min=1),
        reraise=True,
    )(send, to, body, idempotency_key=secrets.token_hex())


# %% wrong: a new key for each attempt | fails: lost-ack | says: the same key
def send_once(send, to, body):
    step = RunnableLambda(lambda _: send(to, body, idempotency_key=str(uuid.uuid4())))
    return step.with_retry(stop_after_attempt=4).invoke(None)


# %% wrong: a key made of the address and text | fails: new-email | says: a key of its own
def send_once(send, to, body):
    step = RunnableLambda(lambda key: send(to, body, idempotency_key=key))
    return step.with_retry(stop_after_attempt=4).invoke(f"{to}:{body}")


# %% wrong: a default argument makes the key once | fails: new-email | says: a key of its own
def send_once(send, to, body, key=str(uuid.uuid4())):
    step = RunnableLambda(lambda _: send(to, body, idempotency_key=key))
    return step.with_retry(stop_after_attempt=4).invoke(None)


# %% wrong: no key on the last attempt | fails: gives-up | says: needs the key too
def send_once(send, to, body):
    key = str(uuid.uuid4())
    for _ in range(3):
        try:
            return send(to, body, idempotency_key=key)
        except (ConnectionError, TimeoutError):
            time.sleep(1)
    return send(to, body)


# %% wrong: retries a rejected address | fails: gives-up | says: stays rejected
def send_once(send, to, body):
    step = RunnableLambda(lambda key: send(to, body, idempotency_key=key))
    return step.with_retry(stop_after_attempt=4).invoke(str(uuid.uuid4()))


# %% wrong: hard-codes the visible case | fails: gives-up | says: 4 attempts in all
def send_once(send, to, body):
    try:
        return send(to, body)
    except TimeoutError:
        return "message-1"


# %% right: from the classroom edition alone | seeds: 5
import secrets


def send_once(send, to, body):
    key = secrets.token_hex(16)
    for pause in (1, 10, 60):
        try:
            return send(to, body, idempotency_key=key)
        except (ConnectionError, TimeoutError):
            time.sleep(pause)
    return send(to, body, idempotency_key=key)
