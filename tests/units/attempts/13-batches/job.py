# %% right: saves in a loop over batch_as_completed
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% right: cancels the futures that have not started
from concurrent.futures import ThreadPoolExecutor, as_completed


def run_job(chain, tickets, done, save, limit):
    failures, fatal = {}, None
    with ThreadPoolExecutor(limit) as pool:
        futures = {
            pool.submit(chain.invoke, tickets[key]): key for key in sorted(tickets.keys() - done)
        }
        for future in as_completed(futures):
            if future.cancelled():
                continue
            error = future.exception()
            if error is None:
                save(futures[future], future.result())
                done.add(futures[future])
            elif isinstance(error, ModelAuthenticationError):
                fatal = error
                for other in futures:
                    other.cancel()
            else:
                failures[futures[future]] = error
    if fatal:
        raise fatal
    return failures


# %% wrong: sends everything again | fails: resumes | says: Saved
def run_job(chain, tickets, done, save, limit):
    pending = list(tickets)
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: takes positions for places in tickets | fails: resumes | says: its own id
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(list(tickets)[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: saves at the end | fails: at-once | says: when it arrives | seeds: 5
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in list(results):
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: has no limit | fails: at-once | says: Most requests at once | seeds: 5
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(pending, return_exceptions=True)
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: hard-codes the limit | fails: at-once | says: Most requests at once
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": 2}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: carries on with a dead key | fails: stops | says: has been stopped | seeds: 5
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: raises at once | fails: stops | says: Save them before | seeds: 5
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if fatal:
            raise fatal[0]
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: lists a dead key as a failure | fails: stops | says: must reach the caller | seeds: 5
def run_job(chain, tickets, done, save, limit):
    pending = [key for key in tickets if key not in done]
    failures, fatal = {}, []

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    return failures


# %% wrong: stays stopped | fails: stops | says: inside the function | seeds: 5
def run_job(chain, tickets, done, save, limit, fatal=[]):
    pending = [key for key in tickets if key not in done]
    failures = {}

    def send(key):
        if fatal:
            raise fatal[0]
        try:
            return chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
            raise

    results = RunnableLambda(send).batch_as_completed(
        pending, {"max_concurrency": limit}, return_exceptions=True
    )
    for place, result in results:
        if isinstance(result, Exception):
            failures[pending[place]] = result
        else:
            save(pending[place], result)
    if fatal:
        raise fatal[0]
    return failures


# %% right: from the classroom edition alone
def run_job(chain, tickets, done, save, limit):
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    queue = sorted(set(tickets) - done, reverse=True)
    running, failures, fatal = {}, {}, None
    with ThreadPoolExecutor(limit) as pool:
        while running or (queue and not fatal):
            while queue and not fatal and len(running) < limit:
                key = queue.pop(0)
                running[pool.submit(chain.invoke, tickets[key])] = key
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key, error = running.pop(future), future.exception()
                if error is None:
                    save(key, future.result())
                elif isinstance(error, ModelAuthenticationError):
                    fatal = error
                else:
                    failures[key] = error
    if fatal:
        raise fatal
    return failures


# %% wrong: catches only the model's errors | fails: at-once | says: later step | seeds: 5
def run_job(chain, tickets, done, save, limit):
    failures, fatal = {}, []

    def one(key):
        if fatal:
            return
        try:
            reply = chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
        except (ModelAPIError, ModelConnectionError, ModelInvalidRequestError) as error:
            failures[key] = error
        else:
            save(key, reply)

    RunnableLambda(one).batch(
        [key for key in tickets if key not in done], config={"max_concurrency": limit}
    )
    if fatal:
        raise fatal[0]
    return failures


# %% wrong: does not save an empty reply | fails: at-once | says: empty reply | seeds: 5
def run_job(chain, tickets, done, save, limit):
    failures, fatal = {}, []

    def one(key):
        if fatal:
            return
        try:
            reply = chain.invoke(tickets[key])
        except ModelAuthenticationError as error:
            fatal.append(error)
        except Exception as error:
            failures[key] = error
        else:
            if reply:
                save(key, reply)

    RunnableLambda(one).batch(
        [key for key in tickets if key not in done], config={"max_concurrency": limit}
    )
    if fatal:
        raise fatal[0]
    return failures
