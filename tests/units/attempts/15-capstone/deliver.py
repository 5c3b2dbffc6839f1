# %% right: a loop with a hashed key
import hashlib
from time import sleep


def deliver(send_email, ticket, body):
    key = hashlib.sha256(ticket["id"].encode()).hexdigest()
    for left in (2, 1, 0):
        try:
            return send_email(ticket["email"], body, key)
        except (ConnectionError, TimeoutError):
            if not left:
                raise
            sleep(1)


# %% right: tenacity, and a memory of what was sent
import tenacity

sent = {}


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(OSError),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_random(1, 3),
    reraise=True,
)
def deliver(send_email, ticket, body):
    if ticket["id"] not in sent:
        sent[ticket["id"]] = send_email(
            to=ticket["email"], body=body, idempotency_key=f"reply/{ticket['id']}"
        )
    return sent[ticket["id"]]


# %% wrong: no key | fails: lost-ack | says: message id
def deliver(send_email, ticket, body):
    send = RunnableLambda(lambda text: send_email(ticket["email"], text))
    return send.with_retry().invoke(body)


# %% wrong: a random key for each call | fails: keys | says: which ticket this is
import uuid


def deliver(send_email, ticket, body):
    key = str(uuid.uuid4())
    send = RunnableLambda(lambda text: send_email(ticket["email"], text, key))
    return send.with_retry(retry_if_exception_type=(OSError,)).invoke(body)


# %% wrong: the address and body as the key | fails: keys | says: which ticket this is
def deliver(send_email, ticket, body):
    send = RunnableLambda(lambda text: send_email(ticket["email"], text, ticket["email"] + text))
    return send.with_retry(retry_if_exception_type=(OSError,)).invoke(body)


# %% wrong: hard-codes the key | fails: keys | says: which ticket this is
def deliver(send_email, ticket, body):
    send = RunnableLambda(lambda text: send_email(ticket["email"], text, "ticket-1"))
    return send.with_retry(retry_if_exception_type=(OSError,)).invoke(body)


# %% wrong: retries a rejected address | fails: limits | says: stays rejected
def deliver(send_email, ticket, body):
    send = RunnableLambda(lambda text: send_email(ticket["email"], text, ticket["id"]))
    return send.with_retry().invoke(body)


# %% wrong: swallows the last error | fails: limits | says: must reach the caller
def deliver(send_email, ticket, body):
    for _ in range(3):
        try:
            return send_email(ticket["email"], body, ticket["id"])
        except OSError:
            time.sleep(1)


# %% right: from the classroom edition alone
def deliver(send_email, ticket, body):
    for attempt in range(3):
        try:
            return send_email(ticket["email"], body, idempotency_key=ticket["id"])
        except (ConnectionError, TimeoutError):
            if attempt == 2:
                raise
            time.sleep(1)


# %% wrong: takes a last timeout for a delivery | fails: limits | says: must reach the caller
def deliver(send_email, ticket, body):
    for left in (2, 1, 0):
        try:
            return send_email(ticket["email"], body, ticket["id"])
        except ConnectionError:
            if not left:
                raise
        except TimeoutError:
            pass
        time.sleep(1)
