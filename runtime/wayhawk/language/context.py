"""Settles what a word is from its neighbours, so that the grammar needs to look only one token ahead."""

from collections.abc import Callable
from dataclasses import dataclass

from lark import Token

from wayhawk.language.purpose import join_purposes
from wayhawk.language.tagging import QUANTITIES, token

VERBS = {
    *("GO", "FIND", "RETURN", "CLIMB", "TURN", "MAKE", "AROUND", "WAIT", "STAY", "KEEP", "LAND"),
    *("AVOID", "SKIP", "HIT", "GIVE"),
}
_ADJECTIVES = {"COLOR", "MATERIAL", "RANK", "OTHER", "NON", "ORDINAL"}
_NOUNS = {"WORD", "ONE"}
_THING_STARTS = {"THE", "IT"} | _NOUNS | _ADJECTIVES
_THING_ENDS = {
    "IT",
    "PURPOSE",
    "SIDE",
    "DETAIL",
    "RANKED",
    "COUNTED_FROM",
    "COLOR",
    "MATERIAL",
    "RANK",
} | _NOUNS
_PLACES = {"NEAR", "RELATION", "BETWEEN", "SIDE", "AWAY"}
_BEFORE_A_THING = {"TO", "FIND", "NEAR", "RELATION", "BETWEEN", "AWAY", "FROM", "AVOID", "SKIP", "OF", "WITH"}
_MAY_BE_A_NAME = VERBS | {"VERB", "HOME", "PLACED", "ADDRESS", "FILLER"}
_DIRECTIONS = {"WAY", "SIDE", "BACK", "SPIN"}
_PAUSES = {"COMMA", "STOP"}
_EDGE = token("EDGE", "")


@dataclass(frozen=True)
class _Place:
    """A token, with those before it already settled."""

    done: list[Token]
    word: Token
    rest: list[Token]

    @property
    def previous(self) -> Token:
        return self.done[-1] if self.done else _EDGE

    def ahead(self, count: int = 1) -> Token:
        return self.rest[count - 1] if count <= len(self.rest) else _EDGE

    @property
    def opens_a_name(self) -> bool:
        """Only adjectives have come since an article or a preposition."""
        lead = next((word for word in reversed(self.done) if word.type not in _ADJECTIVES), _EDGE)
        return lead.type in _BEFORE_A_THING | {"THE", "EDGE"} and bool(self.done)

    def becomes(self, kind: str, meaning: object = None) -> list[Token]:
        return [token(kind, self.word, self.word.value if meaning is None else meaning)]


def settle(tokens: list[Token]) -> list[Token]:
    tokens = join_purposes(tokens)
    for rule in (_names, _filler, _emphasis, _adjectives, _ranks, _verbs, _pauses, _joints):
        tokens = _apply(rule, tokens)
    return tokens


def _apply(rule: Callable[[_Place], list[Token] | None], tokens: list[Token]) -> list[Token]:
    """A rule gives what stands in a token's place, or None to leave it."""
    done: list[Token] = []
    for index, word in enumerate(tokens):
        replacement = rule(_Place(done, word, tokens[index + 1 : index + 5]))
        done += [word] if replacement is None else replacement
    return done


def _names(at: _Place) -> list[Token] | None:
    """ "The stop sign", "the landing pad", "the light", "the drone"."""
    kind, after = at.word.type, at.ahead().type
    if kind == "SHADE":
        return [] if after == "COLOR" else at.becomes("WORD")
    if at.word == "that" and at.previous.type in _NOUNS and after not in _THING_STARTS:
        return at.becomes("THAT")
    if kind not in _MAY_BE_A_NAME or " " in at.word or not at.opens_a_name:
        return None
    after_article = at.previous.type == "THE"
    if kind == "FILLER":
        return at.becomes("WORD") if after_article and at.word == "well" else None
    if after_article and (kind in ("ADDRESS", "VERB", "HOME") or str(at.word) in ("drive", "landing")):
        return at.becomes("WORD")
    if kind == "ADDRESS" or (after == "WORD" and (kind != "FIND" or after_article)):
        return at.becomes("WORD")
    return None


def _filler(at: _Place) -> list[Token] | None:
    kind = at.word.type
    if kind == "ADDRESS":
        return at.becomes("WORD") if at.previous.type == "WORD" else []
    if kind == "PROMPTLY" and at.word.startswith("right"):
        # "Turn right now" has no other direction.
        recent = {word.type for word in at.done[-2:]}
        needs_way = at.previous.type in ("TURN", "LENGTH", "ANGLE") and not recent & {"CLIMB", *_DIRECTIONS}
        return at.becomes("WAY", "right") if needs_way else []
    return [] if kind in ("FILLER", "PROMPTLY") else None


def _emphasis(at: _Place) -> list[Token] | None:
    """Words that add nothing to the one after them: "about 2 m", "parked behind", "right next to"."""
    kind, text, after = at.word.type, str(at.word), at.ahead().type
    if after in QUANTITIES or (after == "ROUGHLY" and at.ahead(2).type in QUANTITIES):
        measured = at.ahead() if after in QUANTITIES else at.ahead(2)
        if kind == "ROUGHLY" or text in ("another", "a", "an"):
            return []
        if (
            text in ("by", "for")
            and measured.type != "DURATION"
            and at.previous.type not in _THING_ENDS - {"SIDE"}
        ):
            return []
        if kind == "AT_LEAST" and at.previous.type in ("KEEP", "STAY"):
            return []
    if text in ("directly", "immediately") and after not in QUANTITIES:
        return []
    if kind == "PLACED" or text == "somewhere":
        if after in _PLACES | {"PLACED", "DETAIL"} and at.previous.type not in ("GO", "TO", "FIND", "LAND"):
            return []
        return at.becomes("WORD") if kind == "PLACED" and after == "WORD" else None
    if text == "right" and after in _PLACES and at.previous.type in _NOUNS | {"THAT", "WAIT", "STAY", "LAND"}:
        return []
    if text in ("still", "put") and at.previous.type in ("STAY", "WAIT"):
        return []
    if text == "two" and at.done and "BETWEEN" in (word.type for word in at.done[-2:]):
        return []
    if text == "first" and at.previous.type == "THE" and after != "EDGE":
        return at.becomes("ORDINAL", "1")
    return None


def _adjectives(at: _Place) -> list[Token] | None:
    kind, text, before, after = at.word.type, str(at.word), at.previous.type, at.ahead().type
    if kind == "MADE":
        if before == "COLOR" or (after in ("COLOR", "MATERIAL") and (before == "NOT" or at.opens_a_name)):
            return []
        return at.becomes("THAT" if after in ("COLOR", "MATERIAL") else "WORD")
    if kind == "OF_THE":
        return [] if before in ("RANK", "OTHER") else [token("OF", "of"), *_article_and_count(text)]
    if before == "THE" and after in _NOUNS | _ADJECTIVES:
        if text in ("left", "right"):
            return at.becomes("RANK", "leftness most" if text == "left" else "leftness least")
        if text == "near":
            return at.becomes("RANK", "distance least")
        if text == "next":
            return at.becomes("ORDINAL", "2") if after == "RANK" else at.becomes("OTHER")
    if kind == "COMMA" and before in _ADJECTIVES and after in _ADJECTIVES | {"WORD"} and at.opens_a_name:
        return []
    if kind == "AND" and before == after == "COLOR":
        return []
    return None


def _article_and_count(text: str) -> list[Token]:
    _, article, *count = text.split()
    return [token("THE", article), *(token("NUMBER", word) for word in count)]


def _ranks(at: _Place) -> list[Token] | None:
    """A rank after its noun is RANKED: "the barrel second nearest the desk"."""
    kind, after = at.word.type, at.ahead().type
    if kind == "THE" and at.previous.type == "THAT" and after in ("RANK", "ORDINAL"):
        return []
    if kind == "FROM_DRONE" and any(
        word.value.startswith("distance") for word in at.done if word.type == "RANK"
    ):
        return []
    if kind != "RANK":
        return None
    ordinal = at.done.pop() if at.previous.type == "ORDINAL" else None
    text, meaning = (f"{ordinal} {at.word}", ordinal.value) if ordinal else (at.word, "1")
    lead = (
        at.done[-2]
        if at.previous.type in {"NOT", "AND", "BUT", "COMMA"} and len(at.done) > 1
        else at.previous
    )
    follows_noun = lead.type in _NOUNS | {"THAT", "PURPOSE", "SIDE", "DETAIL"}
    adjoins_noun = at.previous.type in _NOUNS and at.word.value.startswith("distance")
    trails = follows_noun and (adjoins_noun or after not in _NOUNS | _ADJECTIVES)
    return [token("RANKED" if trails else "RANK", text, f"{at.word.value} {meaning}")]


def _verbs(at: _Place) -> list[Token] | None:
    kind, text, after = at.word.type, str(at.word), at.ahead().type
    if kind in ("NOT", "RATHER", "WITHOUT") and (
        after in VERBS or (at.ahead() == "to" and at.ahead(2).type in VERBS)
    ):
        return at.becomes("DONT")
    if text == "to" and at.previous.type == "DONT":
        return []
    if kind == "RATHER":
        return at.becomes("NOT")
    # "Go find the crate", "go and find the crate".
    if text in ("go", "come") and (after in VERBS or (after == "AND" and at.ahead(2).type in VERBS)):
        if after == "AND":
            at.rest[0].type = "DROPPED"
        return []
    if kind == "DROPPED":
        return []
    if kind == "BACK" and at.previous.type in ("GO", "RETURN") and at.ahead().value in ("up", "down"):
        return []
    if text == "back up" and (at.previous.type == "GO" or any(word.value == "down" for word in at.done)):
        return (
            at.becomes("WAY", "up")
            if at.previous.type == "GO"
            else at.becomes("UNSUPPORTED", "say back or up")
        )
    if (
        text in ("further", "farther", "more")
        and "LENGTH" in (at.previous.type, after)
        and after in _DIRECTIONS
    ):
        return []
    if text == "lower" and at.previous.type in ("LENGTH", "GO"):
        return at.becomes("WAY")
    if text == "advance" and after == "LENGTH":
        return at.becomes("CLIMB", "forward")
    return None


def _pauses(at: _Place) -> list[Token] | None:
    """Drops punctuation that separates nothing: "turn left, 90 degrees", "go to: the crate"."""
    if at.word.type not in _PAUSES:
        return None
    before, after, later = at.previous.type, at.ahead().type, at.ahead(2).type
    if after in _PAUSES:
        if at.word.type == "STOP":
            at.rest[0].type = "STOP"
        return []
    if before in _BEFORE_A_THING | {"THE", "GO", "THAT", "DONT", "KEEP", "FOR"} or after == "EDGE":
        return []
    if before in _DIRECTIONS | {"TURN", "CLIMB", "WAIT"} and after in QUANTITIES and later not in _DIRECTIONS:
        return []
    if before in QUANTITIES | {"TURN"} and after in _DIRECTIONS - {"BACK"} and later not in QUANTITIES:
        return []
    if after == "FOR" or (after in ("AND", "BUT", "OR") and at.word.type == "COMMA"):
        return []
    return None


def _joints(at: _Place) -> list[Token] | None:
    """Tells the "and", "but" or comma inside a thing from the one between two steps."""
    kind, after = at.word.type, at.ahead().type
    if at.previous.type not in _THING_ENDS or kind not in _PAUSES | {"AND", "BUT", "OR"}:
        return None
    ends_a_move = (
        at.previous.type == "SIDE" and len(at.done) > 1 and at.done[-2].type in QUANTITIES | {"TURN"}
    )
    if ends_a_move:
        return None
    if kind == "OR":
        if after in VERBS:
            return None
        return at.becomes("NOR" if _lists_prohibitions(at.done) else "OR_ELSE")
    describes = after in _PLACES | {"NOT", "THAT", "RANKED", "WITH", "WITHOUT", "EXCEPT", "COUNTED_FROM"}
    if describes and not (after == "SIDE" and at.ahead(2).type in QUANTITIES):
        return at.becomes("ASIDE" if kind in _PAUSES else "ALSO")
    if kind == "AND" and after in _THING_STARTS:
        return at.becomes("AND_THING")
    if kind == "BUT" and after in _THING_STARTS and not _in_a_negation(at.done):
        return at.becomes("EXCEPT")
    return None


def _in_a_negation(done: list[Token]) -> bool:
    for index in reversed(range(len(done))):
        if done[index].type in ("NOT", "SKIP"):
            return True
        if done[index].type in VERBS:
            return index > 0 and done[index - 1].type == "DONT"
    return False


def _lists_prohibitions(done: list[Token]) -> bool:
    """Whether an "or" here adds a forbidden thing, as in "don't go to the desk or the chair"."""
    for index in reversed(range(len(done))):
        kind, before = done[index].type, done[index - 1].type if index else "EDGE"
        if kind == "NOT":
            return before in ("EDGE", "THEN", "GO")
        if kind in VERBS:
            return before == "DONT" or kind in ("AVOID", "SKIP", "KEEP", "STAY")
    return False
