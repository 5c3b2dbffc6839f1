# %% right: one string with the latest turn
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                raise
            prompt = f"{question} You said: {text} Problem: {error}"


# %% right: tenacity and role tuples
import logging
import tenacity


def ask_until_valid(model, question, parse, attempts):
    turns = [("human", question)]

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(OutputParserException),
        stop=tenacity.stop_after_attempt(attempts),
        reraise=True,
    )
    def ask():
        text = (model | (lambda reply: reply.content)).invoke(turns)
        try:
            return parse(text)
        except OutputParserException as error:
            logging.warning("rejected: %s", error)
            turns.extend([("ai", text), ("human", repr(error))])
            raise OutputParserException(f"Still invalid: {error}") from error

    return ask()


# %% wrong: sends the same request | fails: corrects | says: error's text
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException:
            if attempt == attempts - 1:
                raise
            prompt = question


# %% wrong: drops the question | fails: contents | says: Missing from a correction
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                raise
            prompt = f"You said: {text} Problem: {error}"


# %% wrong: drops the reply | fails: contents | says: Missing from a correction
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                raise
            prompt = f"{question} Problem: {error}"


# %% wrong: waits | fails: contents | says: do not wait
import time


def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                raise
            time.sleep(1)
            prompt = f"{question} You said: {text} Problem: {error}"


# %% wrong: one request too many | fails: gives-up | says: first request included
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts + 1):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts:
                raise
            prompt = f"{question} You said: {text} Problem: {error}"


# %% wrong: swallows the last error | fails: gives-up | says: Returned None
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                return None
            prompt = f"{question} You said: {text} Problem: {error}"


# %% wrong: catches ValueError | fails: other-errors | says: nothing wider
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except ValueError as error:
            if attempt == attempts - 1:
                raise
            prompt = f"{question} You said: {text} Problem: {error}"


# %% wrong: keeps the conversation between uses | fails: contents | says: new conversation
def ask_until_valid(model, question, parse, attempts, asked=[]):
    asked.append(question)
    prompt = " ".join(asked)
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException as error:
            if attempt == attempts - 1:
                raise
            prompt = f"{question} You said: {text} Problem: {error}"


# %% wrong: hard-codes the correction | fails: contents | says: Missing from a correction
def ask_until_valid(model, question, parse, attempts):
    prompt = question
    for attempt in range(attempts):
        try:
            text = model.invoke(prompt).text
            return parse(text)
        except OutputParserException:
            if attempt == attempts - 1:
                raise
            prompt = f"{question} You said: {text} Problem: Input should be low, normal or high"


# %% right: from the classroom edition alone
def ask_until_valid(model, question, parse, attempts):
    def ask(prompt, left):
        text = model.invoke(prompt).content
        try:
            return parse(text)
        except OutputParserException as error:
            if left == 1:
                raise
            return ask(f"Error: {error}\nYou wrote: {text}\nTask: {question}", left - 1)

    return ask(question, attempts)
