# %% right: pydantic, and a conversation
from pydantic import BaseModel, Field, ValidationError


class Answer(BaseModel):
    reply: str = Field(min_length=1)


def draft(model, prompt):
    first = model.invoke(prompt)
    try:
        return Answer.model_validate_json(first.content).reply
    except ValidationError as error:
        second = model.invoke([("user", prompt), first, ("user", f"Fix this: {error}")])
        return Answer.model_validate_json(second.content).reply


# %% right: a chain with a fallback
def read(message):
    match json.loads(message.content):
        case {"reply": str(reply)} if reply.strip():
            return reply
    raise ValueError("no reply")


def draft(model, prompt):
    again = RunnableLambda(lambda text: "JSON only, please.\n" + text) | model | read
    return (model | read).with_fallbacks([again], exceptions_to_handle=(ValueError,)).invoke(prompt)


# %% wrong: sends the same prompt again | fails: asks-again | says: the same result
def draft(model, prompt):
    chain = model | RunnableLambda(lambda message: json.loads(message.content)["reply"])
    return chain.with_retry(stop_after_attempt=2).invoke(prompt)


# %% wrong: sends only the complaint | fails: asks-again | says: remembers nothing
def draft(model, prompt):
    try:
        return json.loads(model.invoke(prompt).content)["reply"]
    except ValueError:
        return json.loads(model.invoke("That was not JSON.").content)["reply"]


# %% wrong: trusts JsonOutputParser | fails: unusable | says: Only complete JSON
def draft(model, prompt):
    chain = model | JsonOutputParser()
    try:
        return chain.invoke(prompt)["reply"]
    except (ValueError, KeyError, TypeError):
        return chain.invoke(prompt + " JSON only.")["reply"]


# %% wrong: accepts an empty reply | fails: unusable | says: non-empty string
def draft(model, prompt):
    try:
        return json.loads(model.invoke(prompt).content)["reply"]
    except (ValueError, KeyError, TypeError):
        return json.loads(model.invoke(prompt + " JSON only.").content)["reply"]


# %% wrong: catches provider errors too | fails: no-more | says: not bad output
def draft(model, prompt):
    try:
        return json.loads(model.invoke(prompt).content)["reply"]
    except Exception:
        return json.loads(model.invoke(prompt + " JSON only.").content)["reply"]


# %% wrong: hard-codes the visible case | fails: no-more | says: Return the string
def draft(model, prompt):
    model.invoke(prompt)
    model.invoke(prompt + " JSON only.")
    return "We do."


# %% right: from the classroom edition alone
def draft(model, prompt):
    for text in (prompt, prompt + "\nThat was not valid. Reply with complete JSON only."):
        message = model.invoke(text)
        try:
            data = json.loads(message.content)
        except ValueError:
            continue
        if isinstance(data, dict) and isinstance(data.get("reply"), str) and data["reply"]:
            return data["reply"]
    raise ValueError("no usable reply")


# %% wrong: trusts the second message | fails: unusable | says: as strictly as the first
def draft(model, prompt):
    text = model.invoke(prompt).content
    try:
        reply = json.loads(text)["reply"]
        if isinstance(reply, str) and reply:
            return reply
    except (ValueError, KeyError, TypeError):
        pass
    return json.loads(model.invoke(prompt + " JSON only.").content)["reply"]
