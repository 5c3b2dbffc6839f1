# %% right: a loop that logs and raises the last error
import logging


def in_order(models):
    def invoke(prompt):
        for model in models:
            try:
                return model.invoke(prompt)
            except ModelError as error:
                logging.warning("failed: %s", error)
                last = error
        raise last

    return RunnableLambda(invoke)


# %% right: nested fallbacks
def in_order(models):
    if len(models) == 1:
        return models[0]
    return models[0].with_fallbacks([in_order(models[1:])], exceptions_to_handle=(ModelError,))


# %% wrong: the first model backs itself up | fails: second-answers | says: tried once
def in_order(models):
    return models[0].with_fallbacks(models)


# %% wrong: hard-codes two models | fails: any-length | says: every model in the list
def in_order(models):
    return models[0].with_fallbacks([models[1]])


# %% wrong: pops from the list | fails: starts-again | says: caller's list
def in_order(models):
    return models.pop(0).with_fallbacks(models)


# %% wrong: swallows the last error | fails: any-length | says: must reach the caller
def in_order(models):
    return models[0].with_fallbacks([*models[1:], RunnableLambda(lambda _: None)])


# %% wrong: stays with the backup | fails: starts-again | says: starts from the first
def in_order(models):
    left = list(models)

    def invoke(prompt):
        while True:
            try:
                return left[0].invoke(prompt)
            except ModelError:
                if len(left) == 1:
                    raise
                left.pop(0)

    return RunnableLambda(invoke)


# %% right: from the classroom edition alone
def in_order(models):
    class FirstThatAnswers(Runnable):
        def invoke(self, input, config=None, **kwargs):
            errors = []
            for model in models:
                try:
                    return model.invoke(input, config)
                except ModelError as error:
                    errors.append(error)
            raise errors[-1]

    return FirstThatAnswers()
