# %% right: one reason from either key
def finished_text(reply):
    reason = reply.response_metadata.get("stop_reason") or reply.response_metadata["finish_reason"]
    if reason in ("length", "max_tokens") or not reply.text:
        raise OutputParserException("unusable")
    return reply.text


# %% right: accepts only normal endings, with its own error class
class Unfinished(OutputParserException):
    pass


def finished_text(reply):
    match reply.response_metadata:
        case {"finish_reason": "stop"} | {"stop_reason": "end_turn"} if reply.content.strip():
            return reply.content
    raise Unfinished("not a whole reply")


# %% wrong: knows only OpenAI | fails: both-providers | says: its own word
def finished_text(reply):
    reason = reply.response_metadata.get("stop_reason") or reply.response_metadata["finish_reason"]
    if reason in ("length",) or not reply.text:
        raise OutputParserException("unusable")
    return reply.text


# %% wrong: refuses all of Anthropic | fails: both-providers | says: whichever provider
def finished_text(reply):
    reason = reply.response_metadata.get("stop_reason") or reply.response_metadata["finish_reason"]
    if reason != "stop" or not reply.text:
        raise OutputParserException("unusable")
    return reply.text


# %% wrong: looks for a full stop | fails: both-providers | says: whichever provider
def finished_text(reply):
    if not reply.text.endswith("."):
        raise OutputParserException("cut")
    return reply.text


# %% wrong: lets an empty reply through | fails: empty | says: still be empty
def finished_text(reply):
    reason = reply.response_metadata.get("stop_reason") or reply.response_metadata["finish_reason"]
    if reason in ("length", "max_tokens"):
        raise OutputParserException("unusable")
    return reply.text


# %% wrong: returns the message | fails: openai | says: not the message
def finished_text(reply):
    reason = reply.response_metadata.get("stop_reason") or reply.response_metadata["finish_reason"]
    if reason in ("length", "max_tokens") or not reply.text:
        raise OutputParserException("unusable")
    return reply


# %% right: from the classroom edition alone
def finished_text(reply):
    match reply.response_metadata["finish_reason"], str(reply.text):
        case ("length" | "max_tokens", _) | (_, ""):
            raise OutputParserException("Not a whole answer.")
        case _, text:
            return text


# %% wrong: strips the text | fails: both-providers | says: white space
def finished_text(reply):
    if reply.response_metadata.get("finish_reason") in ("length", "max_tokens"):
        raise OutputParserException("cut")
    if not reply.text:
        raise OutputParserException("empty")
    return reply.text.strip()
