# %% right: try and except, with prompts formatted as text
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    def summarise(values):
        try:
            return strong.invoke(strong_prompt.format(**values)).content
        except ModelError as error:
            print("falling back:", error)
            return cheap.invoke(cheap_prompt.format(**values)).content

    return RunnableLambda(summarise)


# %% right: a parser on each route
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    first = strong_prompt | strong | StrOutputParser()
    second = cheap_prompt | cheap | (lambda reply: reply.text)
    return first.with_fallbacks([second], exceptions_to_handle=(ModelError,))


# %% wrong: one prompt for both | fails: falls-back | says: not the model alone
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    return strong_prompt | strong.with_fallbacks([cheap]) | StrOutputParser()


# %% wrong: handles everything | fails: bug | says: bugs too
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    return (strong_prompt | strong).with_fallbacks([cheap_prompt | cheap]) | StrOutputParser()


# %% wrong: parses only the fallback | fails: routes | says: Both routes
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    return (strong_prompt | strong).with_fallbacks(
        [cheap_prompt | cheap | StrOutputParser()], exceptions_to_handle=(ModelError,)
    )


# %% wrong: always takes the cheap model | fails: routes | says: asked first
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    return cheap_prompt | cheap | StrOutputParser()


# %% wrong: handles server errors only | fails: routes | says: Any `ModelError`
from langchain_core.exceptions import ModelAPIError


def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    chain = (strong_prompt | strong).with_fallbacks(
        [cheap_prompt | cheap], exceptions_to_handle=(ModelAPIError,)
    )
    return chain | StrOutputParser()


# %% wrong: has no fallback | fails: bug | says: must still fall back
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    return strong_prompt | strong | StrOutputParser()


# %% right: from the classroom edition alone
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    def summarise(values):
        prompt = strong_prompt.invoke(values)
        try:
            reply = strong.invoke(prompt)
        except ModelError:
            reply = cheap.invoke(cheap_prompt.invoke(values))
        return reply.text

    return RunnableLambda(summarise)


# %% wrong: retries the cheap model | fails: routes | says: at most once
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    either = (strong_prompt | strong).with_fallbacks(
        [cheap_prompt | cheap.with_retry()], exceptions_to_handle=(ModelError,)
    )
    return either | StrOutputParser()


# %% wrong: catches everything around the model | fails: bug | says: must not fall back
def build_summariser(strong, strong_prompt, cheap, cheap_prompt):
    def summarise(values):
        prompt = strong_prompt.invoke(values)
        try:
            return strong.invoke(prompt).content
        except Exception:
            return cheap.invoke(cheap_prompt.invoke(values)).content

    return RunnableLambda(summarise)
