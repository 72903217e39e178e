"""Settles what a word is from its neighbours, so that the grammar needs to look only one token ahead."""

from lark import Token

from wayhawk.language.joints import drop_idle_pauses, mark_joints
from wayhawk.language.neighbours import (
    ADJECTIVES,
    DIRECTIONS,
    EDGE,
    NOUNS,
    PAUSES,
    PLACES,
    THING_ENDS,
    THING_STARTS,
    VERBS,
    Place,
    apply,
)
from wayhawk.language.purpose import join_purposes
from wayhawk.language.tagging import QUANTITIES, token

_MAY_BE_A_NAME = VERBS | {"VERB", "HOME", "PLACED", "ADDRESS", "FILLER"}
_OUT_OF_SIGHT = {"hidden", "concealed", "obscured", "occluded"}


def settle(tokens: list[Token]) -> list[Token]:
    tokens = join_purposes(tokens)
    for rule in (
        _names,
        _filler,
        _emphasis,
        _statements,
        _adjectives,
        _ranks,
        _verbs,
        drop_idle_pauses,
        mark_joints,
    ):
        tokens = apply(rule, tokens)
    return tokens


def _names(at: Place) -> list[Token] | None:
    """Known words are only names in "the stop sign", "the landing pad" and "the light"."""
    kind, after = at.word.type, at.ahead().type
    if kind == "SHADE":
        return [] if after == "COLOR" else at.becomes("WORD")
    if at.word == "that" and at.previous.type in NOUNS and after not in THING_STARTS:
        return at.becomes("THAT")
    if at.word == "holding" and at.previous.type == "WORD" and after == "THE":
        return at.becomes("WITH")
    if at.word == "open" and at.previous.type in ("THAT", "NOT") and after != "THE":
        return at.becomes("WORD")
    if at.word in ("well", "slide") and at.previous.type == "WORD" and after not in DIRECTIONS | QUANTITIES:
        return at.becomes("WORD")
    if at.word == "till" and at.previous.type == "THE":
        return at.becomes("WORD")
    if kind not in _MAY_BE_A_NAME or " " in at.word or not at.opens_a_name:
        return None
    after_article = at.previous.type == "THE"
    if kind == "FILLER":
        return at.becomes("WORD") if at.word == "well" and after_article else None
    if kind == "PLACED" and (str(at.word) in _OUT_OF_SIGHT or after == "PLACED"):
        return None
    if kind in ("AVOID", "HIT") or (kind == "SKIP" and (at.word != "skip" or after in THING_STARTS)):
        return None
    after = next((word.type for word in at.rest if word.type != "FILLER"), "EDGE")
    ends_the_name = kind in ("GO", "VERB", "SKIP") and after in PLACES | PAUSES | {"EDGE", "THEN", "AND"}
    if after_article or kind == "ADDRESS" or (after == "WORD" and kind != "FIND"):
        return at.becomes("WORD") if at.previous != "that" or after == "WORD" else None
    return at.becomes("WORD") if ends_the_name and at.previous.type in ADJECTIVES else None


def _filler(at: Place) -> list[Token] | None:
    kind = at.word.type
    if kind == "ADDRESS":
        return at.becomes("WORD") if at.previous.type == "WORD" else []
    if kind == "PROMPTLY" and at.word.startswith("right"):
        # "Turn right now" has no other direction.
        recent = {word.type for word in at.done[-2:]}
        needs_way = at.previous.type in ("TURN", "LENGTH", "ANGLE") and not recent & {"CLIMB", *DIRECTIONS}
        return at.becomes("WAY", "right") if needs_way else []
    return [] if kind in ("FILLER", "PROMPTLY") else None


def _emphasis(at: Place) -> list[Token] | None:
    """Words that add nothing to the one after them: "about 2 m", "parked behind", "right next to"."""
    kind, text, after = at.word.type, str(at.word), at.ahead().type
    if after in QUANTITIES or (after == "ROUGHLY" and at.ahead(2).type in QUANTITIES):
        measured = at.ahead() if after in QUANTITIES else at.ahead(2)
        if kind == "ROUGHLY" or text in ("another", "a", "an"):
            return []
        if (
            text in ("by", "for")
            and measured.type != "DURATION"
            and at.previous.type not in THING_ENDS - {"SIDE"}
        ):
            return []
        if kind == "AT_LEAST" and (at.previous.type in ("KEEP", "STAY") or at.ahead(2).type == "APART"):
            return []
    if text in ("directly", "immediately") and after not in QUANTITIES:
        return []
    # That a thing is out of sight is no way to tell it: every search looks behind things.
    if text in _OUT_OF_SIGHT and at.previous.type == "THE":
        return []
    if kind == "PLACED" or text == "somewhere":
        if (after in PLACES | {"PLACED", "DETAIL"} or at.ahead() == "somewhere") and at.previous.type not in (
            "GO",
            "TO",
            "FIND",
            "LAND",
        ):
            return []
        return at.becomes("WORD") if kind == "PLACED" and after == "WORD" else None
    if text == "right" and after in PLACES and at.previous.type in NOUNS | {"THAT", "WAIT", "STAY", "LAND"}:
        return []
    if text in ("still", "put") and at.previous.type in ("STAY", "WAIT"):
        return []
    if text == "two" and at.done and "BETWEEN" in (word.type for word in at.done[-2:]):
        return []
    if kind == "SIDEWAYS" and {"left", "right"} & {word.value for word in (*at.done[-2:], *at.rest[:2])}:
        return []
    if kind == "ORDINAL" and at.previous.type in PAUSES and after in VERBS | {"COMMA"}:
        return at.becomes("THEN")
    if text == "first" and at.previous.type == "THE" and after != "EDGE":
        return at.becomes("ORDINAL", "1")
    return None


def _statements(at: Place) -> list[Token] | None:
    """Makes "the ladder is behind the shelves" a remark, and "whichever box is closest" one thing."""
    if at.word.type == "THE" and at.previous.type in ("EDGE", *PAUSES):
        verb = next((word for word in at.rest if word.type not in NOUNS | ADJECTIVES), EDGE)
        return [token("THERE_IS", ""), at.word] if verb in ("is", "are") else None
    if at.word in ("is", "are") and at.previous.type in NOUNS:
        leads = [word for word in at.done if word.type not in NOUNS | ADJECTIVES][-2:]
        if any(word in ("", "whichever", "whatever") for word in leads):
            return at.becomes("THAT")
    return None


def _adjectives(at: Place) -> list[Token] | None:
    kind, text, before, after = at.word.type, str(at.word), at.previous.type, at.ahead().type
    if kind == "MADE":
        if before == "COLOR" or (after in ("COLOR", "MATERIAL") and (before == "NOT" or at.opens_a_name)):
            return []
        return at.becomes("THAT" if after in ("COLOR", "MATERIAL") else "WORD")
    if kind == "OF_THE":
        return [] if before in ("RANK", "OTHER") else [token("OF", "of"), *_article_and_count(text)]
    if before == "THE" and after in NOUNS | ADJECTIVES:
        if text in ("left", "right"):
            return at.becomes("RANK", "leftness most" if text == "left" else "leftness least")
        if text == "near":
            return at.becomes("RANK", "distance least")
        if text == "next":
            return at.becomes("ORDINAL", "2") if after == "RANK" else at.becomes("OTHER")
    if kind == "COMMA" and before in ADJECTIVES and after in ADJECTIVES | {"WORD"} and at.opens_a_name:
        return []
    if kind == "AND" and before == after == "COLOR":
        return []
    return None


def _article_and_count(text: str) -> list[Token]:
    _, article, *count = text.split()
    return [token("THE", article), *(token("NUMBER", word) for word in count)]


def _ranks(at: Place) -> list[Token] | None:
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
    follows_noun = lead.type in NOUNS | {"THAT", "PURPOSE", "SIDE", "DETAIL"}
    adjoins_noun = at.previous.type in NOUNS and at.word.value.startswith("distance")
    trails = follows_noun and (adjoins_noun or after not in NOUNS | ADJECTIVES)
    return [token("RANKED" if trails else "RANK", text, f"{at.word.value} {meaning}")]


def _verbs(at: Place) -> list[Token] | None:
    kind, text, after = at.word.type, str(at.word), at.ahead().type
    if kind in ("NOT", "RATHER", "WITHOUT") and (
        after in VERBS or (at.ahead() == "to" and at.ahead(2).type in VERBS)
    ):
        return at.becomes("DONT")
    # Only a verb can follow "don't": in "don't evr go", the typo must not use up the negation.
    if kind == "NOT" and text not in ("not", "neither") and not (text == "never" and after == "THE"):
        return at.becomes("DONT")
    if text == "to" and at.previous.type == "DONT":
        return []
    if kind == "RATHER":
        return at.becomes("NOT")
    # "Go find the crate", "go and find the crate".
    if kind == "AND" and at.previous == "go" and after in VERBS:
        return []
    if kind in VERBS and at.previous == "go" and text != "back up":
        at.done.pop()
    if kind == "AVOID" and after in ("GO", "FIND", "HIT"):
        return at.becomes("DONT")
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
        and after in DIRECTIONS
    ):
        return []
    if text == "lower" and at.previous.type in ("LENGTH", "GO"):
        return at.becomes("WAY")
    if text == "advance" and after == "LENGTH":
        return at.becomes("CLIMB", "forward")
    return None
