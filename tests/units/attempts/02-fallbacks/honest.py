# %% right: with_fallbacks over routes that report
def build_support(models, apology, report):
    def route(name):
        def ask(question):
            try:
                return {"source": name, "text": models[name].invoke(question).text}
            except ModelError as error:
                report(name, error)
                raise

        return RunnableLambda(ask)

    first, *rest = map(route, models)
    sorry = RunnableLambda(lambda _: {"text": apology, "source": None})
    return first.with_fallbacks([*rest, sorry], exceptions_to_handle=(ModelError,))


# %% right: a Runnable subclass that reports at the end
def build_support(models, apology, report):
    class Support(Runnable):
        def invoke(self, input, config=None):
            failures = []
            try:
                for name in models:
                    try:
                        text = (models[name] | StrOutputParser()).invoke(input, config)
                    except ModelError as error:
                        failures.append((name, error))
                    else:
                        return {"text": text, "source": name}
                return {"text": apology, "source": None}
            finally:
                for failure in failures:
                    report(*failure)

    return Support()


# %% wrong: catches everything | fails: bug | says: must reach the caller
def build_support(models, apology, report):
    def answer(question):
        for name, model in models.items():
            try:
                return {"text": model.invoke(question).content, "source": name}
            except Exception as error:
                report(name, error)
        return {"text": apology, "source": None}

    return RunnableLambda(answer)


# %% wrong: a bare apology | fails: all-fail | says: same shape
def build_support(models, apology, report):
    def answer(question):
        for name, model in models.items():
            try:
                return {"text": model.invoke(question).content, "source": name}
            except ModelError as error:
                report(name, error)
        return apology

    return RunnableLambda(answer)


# %% wrong: reports the first error only | fails: all-fail | says: own error
def build_support(models, apology, report):
    def answer(question):
        for place, (name, model) in enumerate(models.items()):
            try:
                return {"text": model.invoke(question).content, "source": name}
            except ModelError as error:
                if place == 0:
                    report(name, error)
        return {"text": apology, "source": None}

    return RunnableLambda(answer)


# %% wrong: never reports | fails: names-the-source | says: even if you recover
def build_support(models, apology, report):
    first, *rest = [
        model | (lambda reply, name=name: {"text": reply.content, "source": name})
        for name, model in models.items()
    ]
    sorry = RunnableLambda(lambda _: {"text": apology, "source": None})
    return first.with_fallbacks([*rest, sorry], exceptions_to_handle=(ModelError,))


# %% wrong: hard-codes the visible case | fails: all-fail | says: Result when all fail
def build_support(models, apology, report):
    report("main", None)
    return RunnableLambda(lambda _: {"text": "Hello", "source": "spare"})


# %% right: from the classroom edition alone
def build_support(models, apology, report):
    def route(name):
        def ask(question):
            try:
                return models[name].invoke(question)
            except ModelError as error:
                report(name, error)
                raise

        return ask | StrOutputParser() | (lambda text: {"source": name, "text": text})

    routes = [*map(route, models), RunnableLambda(lambda _: {"source": None, "text": apology})]
    return routes[0].with_fallbacks(routes[1:], exceptions_to_handle=(ModelError,))
