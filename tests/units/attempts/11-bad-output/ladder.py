# %% right: counts up what it spends
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent + price > budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% right: plans the affordable requests first
from itertools import accumulate


def climb(ladder, question, parse, budget):
    plan = [(model, price, again) for model, price in ladder for again in (False, True)]
    totals = accumulate(price for _, price, _ in plan)
    plan = [step for step, total in zip(plan, totals) if total <= budget]
    correction = []
    for number, (model, _, again) in enumerate(plan, 1):
        reply = model.invoke([HumanMessage(question), *(correction if again else [])])
        try:
            return parse(reply.content)
        except OutputParserException as error:
            if number == len(plan):
                raise
            correction = [AIMessage(reply.content), HumanMessage(str(error))]


# %% wrong: escalates without re-asking | fails: escalates | says: one correction
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(1):
            if spent + price > budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% wrong: carries the conversation up | fails: contents | says: new conversation
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    prompt = question
    for model, price in ladder:
        for _ in range(2):
            if spent + price > budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% wrong: re-asks without the error | fails: contents | says: Missing from a correction
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent + price > budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text}"
    raise errors[-1]


# %% wrong: stops only once the money is gone | fails: budget | says: covers its price
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent >= budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% wrong: will not spend the whole budget | fails: budget | says: covers its price
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if errors and spent + price >= budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% wrong: hard-codes the prices | fails: budget | says: covers its price
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent + price > budget:
                raise errors[-1]
            spent += 1 if model is ladder[0][0] else 10
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% wrong: raises the first error | fails: budget | says: Raise the last error
def climb(ladder, question, parse, budget):
    spent, errors = 0, []
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent + price > budget:
                raise errors[0]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except OutputParserException as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[0]


# %% wrong: escalates on any error | fails: other-errors | says: not bad output
def climb(ladder, question, parse, budget):
    spent, errors, text = 0, [], ""
    for model, price in ladder:
        prompt = question
        for _ in range(2):
            if spent + price > budget:
                raise errors[-1]
            spent += price
            try:
                text = model.invoke(prompt).text
                return parse(text)
            except Exception as error:
                errors.append(error)
                prompt = f"{question} You said: {text} Problem: {error}"
    raise errors[-1]


# %% right: from the classroom edition alone
def climb(ladder, question, parse, budget):
    rejected = []
    for model, price in ladder:
        prompt = question
        for _ in range(min(2, budget // price)):
            budget -= price
            text = model.invoke(prompt).content
            try:
                return parse(text)
            except OutputParserException as error:
                rejected.append(error)
                prompt = [("system", f"You said {text}, which failed: {error}"), ("user", question)]
    raise rejected[-1]
