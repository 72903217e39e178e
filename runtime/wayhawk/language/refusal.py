"""Refusals that name the words at fault."""

from typing import NoReturn

from lark import Token, Tree

from wayhawk.wire.errors import Refused

Node = Tree[Token]


def refuse(words: str | Node, reason: str) -> NoReturn:
    text = str(words) if isinstance(words, str) else text_of(words)
    printable = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    raise Refused(f'cannot follow "{printable}": {reason}')


def tokens_of(node: Node) -> list[Token]:
    return list(node.scan_values(lambda _: True))


def text_of(node: Node) -> str:
    return " ".join(tokens_of(node)).replace(" ,", ",").strip()
