"""Things named by what they are for. "To sit on" becomes one token, whatever its words mean elsewhere."""

from lark import Token

from wayhawk.language.tagging import token

GENERIC_NOUNS = {"something", "anything", "thing", "things", "object", "item", "somewhere", "anywhere"}
_NAMED_BY_USE = GENERIC_NOUNS | {"place", "spot", "tool", "device", "machine", "vehicle", "equipment"}
_USERS = {"i", "you", "we", "people", "someone", "one", "workers", "i would", "you can", "you will"}
_PARTICLES = {"on", "in", "at", "with", "from", "into", "under"}
_SMALL_WORDS = _PARTICLES | {
    "up",
    "out",
    "down",
    "off",
    "away",
    "around",
    "to",
    "for",
    "of",
    "would",
    "could",
}
_VERBS = {"WORD", "VERB", "GO", "CLIMB", "KEEP", "MAKE", "FIND", "SHADE"}


def join_purposes(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        asks_where = tokens[start] in ("where", "what", "whatever") and _user_at(tokens, start + 1)
        if asks_where and joined and joined[-1].type in ("TO", "FIND"):
            joined.append(token("WORD", "somewhere" if tokens[start] == "where" else "something"))
            start += 1
        noun = joined[-1] if joined and joined[-1].type in ("WORD", "ONE") else None
        end = _purpose_end(tokens, start, noun) if noun else start
        if end > start:
            joined.append(token("PURPOSE", " ".join(tokens[start:end])))
        else:
            joined.append(_as_noun(tokens[start], joined))
        start = max(end, start + 1)
    return joined


def _as_noun(word: Token, before: list[Token]) -> Token:
    return token("WORD", "spot") if word == "spot" and before and before[-1].type == "THE" else word


def _user_at(tokens: list[Token], index: int) -> bool:
    return index < len(tokens) and str(tokens[index]) in _USERS


def _purpose_end(tokens: list[Token], start: int, noun: Token) -> int:
    """Where the purpose that follows `noun` ends; `start` if there is none."""
    verb = start + (str(tokens[start]) in ("that", "which", "that is", "which is", "where"))
    relative = (verb > start and tokens[start].type != "THAT") or tokens[start] == "which"
    opener = str(tokens[verb]) if verb < len(tokens) else ""
    plainly_a_use = opener in ("used", "meant", "designed") or opener in _USERS
    if opener in ("used", "meant", "designed"):
        verb += 2
    elif plainly_a_use or opener in ("to", "for"):
        verb += 1
    elif not (relative and str(noun) in _NAMED_BY_USE):
        return start
    while verb < len(tokens) and str(tokens[verb]) in ("can", "could", "would", "use", "to"):
        verb += 1
    if verb >= len(tokens) or not _is_verb(tokens[verb]):
        return start
    end = verb + 1
    while end < len(tokens) and _continues(tokens, end):
        end += 1
    # Otherwise "go to the crate to unload" would hide an order in a name.
    plainly_a_use |= str(tokens[end - 1]) in _PARTICLES or (opener == "for" and tokens[verb].endswith("ing"))
    return end if plainly_a_use or str(noun) in _NAMED_BY_USE else start


def _is_verb(word: Token) -> bool:
    return word.type in _VERBS or str(word) in (
        "hold",
        "holding",
        "carrying",
        "sitting",
        "standing",
        "resting",
    )


def _continues(tokens: list[Token], index: int) -> bool:
    word = tokens[index]
    following = tokens[index + 1] if index + 1 < len(tokens) else ""
    if str(word) in _SMALL_WORDS:
        # "Something to read on the desk": the desk says where it is.
        return not (following == "the" and str(word) in ("on", "at", "under", "in", "to", "from"))
    if word.type == "THE":
        return isinstance(following, Token) and following.type in ("WORD", "MATERIAL", "SHADE")
    return word.type in ("WORD", "MATERIAL", "SHADE")
