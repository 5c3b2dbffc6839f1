# %% right: a work list, halved by words
def ask_in_pieces(model, text):
    replies, todo = [], [text]
    while todo:
        piece = todo.pop()
        try:
            replies.append(model.invoke(piece).text)
        except (ContextOverflowError, ModelInvalidRequestError) as error:
            by_code = getattr(error, "code", "") == "context_length_exceeded"
            if len(piece) <= 100 or not (by_code or isinstance(error, ContextOverflowError)):
                raise
            words = piece.split()
            todo += [" ".join(words[len(words) // 2 :]), " ".join(words[: len(words) // 2])]
    return replies


# %% right: pieces a little over half, with a floor on their size
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(
        chunk_size=max(100, len(text) * 6 // 10), chunk_overlap=0
    ).split_text(text)
    return sum((ask_in_pieces(model, piece) for piece in pieces), [])


# %% wrong: knows only the class | fails: any-window | says: class or its code
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except ContextOverflowError:
        if len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0).split_text(
        text
    )
    return [reply for piece in pieces for reply in ask_in_pieces(model, piece)]


# %% wrong: splits on any error | fails: only-overflow | says: Not every 400
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception:
        if len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0).split_text(
        text
    )
    return [reply for piece in pieces for reply in ask_in_pieces(model, piece)]


# %% wrong: keeps the default overlap | fails: splits | says: no overlap
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2).split_text(text)
    return [reply for piece in pieces for reply in ask_in_pieces(model, piece)]


# %% wrong: nests the lists | fails: splits | says: flat list
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0).split_text(
        text
    )
    return [ask_in_pieces(model, piece) for piece in pieces]


# %% wrong: hard-codes the visible window | fails: any-window | says: Halve the text | seeds: 5
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=300, chunk_overlap=0).split_text(text)
    return [reply for piece in pieces for reply in ask_in_pieces(model, piece)]


# %% wrong: splits only once | fails: any-window | says: can overflow too
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0).split_text(
        text
    )
    return [model.invoke(piece).content for piece in pieces]


# %% wrong: has no floor | fails: floor | says: give up there | seeds: 5
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) < 4:
            raise
    pieces = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0).split_text(
        text
    )
    return [reply for piece in pieces for reply in ask_in_pieces(model, piece)]


# %% right: from the classroom edition alone | seeds: 8
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    splitter = RecursiveCharacterTextSplitter(chunk_size=len(text) // 2, chunk_overlap=0)
    return [reply for piece in splitter.split_text(text) for reply in ask_in_pieces(model, piece)]


# %% wrong: cuts at the middle character | fails: any-window | says: between words | seeds: 5
def ask_in_pieces(model, text):
    try:
        return [model.invoke(text).content]
    except Exception as error:
        code = getattr(error, "code", None)
        overflow = isinstance(error, ContextOverflowError) or code == "context_length_exceeded"
        if not overflow or len(text) <= 100:
            raise
    middle = len(text) // 2
    return ask_in_pieces(model, text[:middle]) + ask_in_pieces(model, text[middle:])
