# %% right: asyncio.timeout around to_thread
async def handle_ticket(ticket, model, send):
    async def email(body, key):
        for left in (2, 1, 0):
            try:
                async with asyncio.timeout(5):
                    return await asyncio.to_thread(send, ticket["to"], body, idempotency_key=key)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(3)

    await email("We have your message.", ticket["id"] + "/1")
    await email(model.invoke(ticket["text"]).content, ticket["id"] + "/2")


# %% right: tenacity and a thread pool with a timeout
from concurrent.futures import ThreadPoolExecutor

import tenacity

pool = ThreadPoolExecutor()


def handle_ticket(ticket, model, send):
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type((ConnectionError, TimeoutError)),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_fixed(1),
        reraise=True,
    )
    def email(kind, body):
        key = f"{kind} for {ticket['to']}, ticket {ticket['id']}"
        return pool.submit(send, ticket["to"], body, idempotency_key=key).result(timeout=5)

    email("receipt", "We have your message.")
    return email("reply", model.invoke(ticket["text"]).text)


# %% right: polls a future against perf_counter | seeds: 5
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter, sleep


def handle_ticket(ticket, model, send):
    def attempt(job):
        pool, began = ThreadPoolExecutor(1), perf_counter()
        future = pool.submit(send, ticket["to"], job[0], job[1])
        pool.shutdown(wait=False)
        while not future.done():
            if perf_counter() - began > 5:
                raise TimeoutError("the mail service is slow")
            sleep(0.1)
        return future.result()

    errors = (ConnectionError, TimeoutError)
    email = RunnableLambda(attempt).with_retry(retry_if_exception_type=errors)
    email.invoke(("We have your message.", f"receipt-{ticket['id']}"))
    email.invoke((model.invoke(ticket["text"]).content, f"reply-{ticket['id']}"))


# %% wrong: one key for both emails | fails: twice | says: differ between the receipt
async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(ticket["id"])

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: a key made of the draft | fails: twice | says: the same in both runs
async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(ticket["id"] + body)

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: a key made of the address | fails: keys | says: Two tickets need | seeds: 8
async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(ticket["to"] + kind)

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: remembers random keys | fails: keys | says: Another machine | seeds: 8
keys = {}


async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(keys.setdefault((ticket["id"], kind), str(uuid.uuid4())))

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: remembers the tickets it has seen | fails: keys | says: Remember nothing | seeds: 8
seen = set()


async def handle_ticket(ticket, model, send):
    if ticket["id"] in seen:
        return
    seen.add(ticket["id"])

    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(f"{ticket['id']}-{kind}")

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: blocks inside asyncio.timeout | fails: slow-mail | says: its own thread
async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            async with asyncio.timeout(5):
                return send(ticket["to"], body, key)

        patient = RunnableLambda(attempt).with_retry(
            retry_if_exception_type=(ConnectionError, TimeoutError)
        )
        await patient.ainvoke(f"{ticket['id']}-{kind}")

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: retries a rejected address | fails: errors | says: stays rejected | seeds: 8
async def handle_ticket(ticket, model, send):
    async def email(kind, body):
        async def attempt(key):
            return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)

        patient = RunnableLambda(attempt).with_retry()
        await patient.ainvoke(f"{ticket['id']}-{kind}")

    await email("receipt", "We have your message.")
    await email("reply", model.invoke(ticket["text"]).content)


# %% wrong: hard-codes the visible case | fails: keys | says: Two tickets need
def handle_ticket(ticket, model, send):
    send("asha@example.com", "We have your message.", "1042-receipt")
    send("asha@example.com", "It is on its way.", "1042-reply")


# %% right: from the classroom edition alone | seeds: 5
from concurrent.futures import ThreadPoolExecutor


def handle_ticket(ticket, model, send):
    pool = ThreadPoolExecutor()

    def email(number, body):
        key = f"Email {number} of ticket {ticket['id']} for {ticket['to']}"
        for left in (2, 1, 0):
            try:
                return pool.submit(send, ticket["to"], body, idempotency_key=key).result(5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                time.sleep(3)

    try:
        email(1, "We have your message.")
        email(2, model.invoke(ticket["text"]).text)
    finally:
        pool.shutdown(wait=False)


# %% right: a SHA-256 of the id | seeds: 5
from hashlib import sha256


async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = sha256(name.encode()).hexdigest()
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% right: a uuid5 of the id | seeds: 5
MAIL = uuid.uuid5(uuid.NAMESPACE_DNS, "example.com")


async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = str(uuid.uuid5(MAIL, name))
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% wrong: the built-in hash | fails: keys | says: Another machine | seeds: 3
async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = str(hash(name))
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% wrong: a random prefix for each process | fails: keys | says: Another machine | seeds: 3
WORKER = uuid.uuid4()


async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = f"{WORKER}-{name}"
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% wrong: numbers the emails it has seen | fails: keys | says: Another machine | seeds: 3
numbers = {}


async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = str(numbers.setdefault(name, len(numbers)))
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% wrong: caches a hash of something random | fails: keys | says: Another machine | seeds: 3
from functools import cache
from hashlib import sha256


@cache
def key_for(name):
    return sha256(f"{name}{random.random()}".encode()).hexdigest()


async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = key_for(name)
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError):
                if not left:
                    raise
                await asyncio.sleep(1)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)


# %% wrong: no pause after a refusal | fails: slow-mail | says: before every retry | seeds: 3
async def handle_ticket(ticket, model, send):
    async def email(name, body):
        key = name
        for left in (2, 1, 0):
            try:
                return await asyncio.wait_for(asyncio.to_thread(send, ticket["to"], body, key), 5)
            except (ConnectionError, TimeoutError) as error:
                if not left:
                    raise
                await asyncio.sleep(1 if isinstance(error, TimeoutError) else 0)

    await email(ticket["id"] + "-receipt", "We have your message.")
    await email(ticket["id"] + "-reply", model.invoke(ticket["text"]).content)
