"""Text as it was typed to plain lower-case words, numbers and marks."""

import re
import unicodedata

from wayhawk.language.vocabulary import PHRASES

_SAME_MARK = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"),
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
        **dict.fromkeys('"\u201c\u201d\u201e\u00ab\u00bb*\ufeff\u200b', " "),
        **dict.fromkeys("\u00ba\u02da", "\u00b0"),
        **dict.fromkeys("\n\r;!?", " . "),
        "\u2014": " - ",
        "\u2192": " -> ",
        # Spaced, or normalising would read one and a half as 11/2.
        "\u00bd": " 1/2 ",
        "\u00bc": " 1/4 ",
        "\u00be": " 3/4 ",
    }
)
_PIECE = re.compile(
    r"""[23]d\b
      | (?:-|(?<![\w.])\.)?\d+(?:[.,:/]\d+)*(?:-(?=[a-z]))?  # quantities.py judges the number
      | [^\W\d_]+(?:['-][^\W\d_]+)*
      | -+> | \S""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"(?<!\S)(?:step )?(\d+)[.):](?=\s)")
_WITHOUT_APOSTROPHE = {
    "dont": "do not",
    "doesnt": "does not",
    "isnt": "is not",
    "arent": "are not",
    "aint": "is not",
    "mustnt": "must not",
    "shouldnt": "should not",
    "cant": "cannot",
    "wont": "cannot",
    "thats": "that is",
    "theres": "there is",
    "lets": "let us",
    "youre": "you are",
    "youve": "you have",
}
_ENDINGS = {"re": "are", "ve": "have", "d": "would", "ll": "will", "m": "am", "s": "is"}
_CONTRACTING = {"i", "we", "you", "it", "they", "that", "there", "where", "who", "what", "which"}
_SPLITS_AT_HYPHEN = {"NOT", "NON", "UNSUPPORTED", "COLOR", "MATERIAL", "RANK", "ORDINAL", "WITHOUT", "AVOID"}
_NUMBER_PARTS = {
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "quarter",
    "quarters",
}


def scan(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text.translate(_SAME_MARK)).casefold()
    words = []
    for piece in _PIECE.findall(_without_list_numbers(text)):
        if piece != "'":
            words += _expand(piece)
    return words


def _without_list_numbers(text: str) -> str:
    numbers = [match[1] for match in _LIST_NUMBER.finditer(text)]
    counts_up = numbers == [str(place + 1) for place in range(len(numbers))]
    return _LIST_NUMBER.sub(" . then ", text) if counts_up and _LIST_NUMBER.match(text.lstrip()) else text


def _expand(piece: str) -> list[str]:
    if piece.endswith(">") and len(piece) > 1:
        return ["->"]
    if any(character.isdigit() for character in piece):
        return [piece.removesuffix("-")]
    if spelt_out := _WITHOUT_APOSTROPHE.get(piece.replace("'", "")):
        return spelt_out.split()
    stem, apostrophe, ending = piece.partition("'")
    if apostrophe and stem in _CONTRACTING and ending in _ENDINGS:
        return [stem, _ENDINGS[ending]]
    if piece.endswith("n't"):
        return [piece.removesuffix("n't"), "not"]
    parts = piece.split("-")
    if piece != "-" and len(parts) > 1 and (tuple(parts) in PHRASES or any(map(_stands_alone, parts))):
        return [word for part in parts for word in _expand(part)]
    return [piece]


def _stands_alone(part: str) -> bool:
    kind = PHRASES.get((part,), ("", ""))[0]
    return kind in _SPLITS_AT_HYPHEN or part in _NUMBER_PARTS or part in ("left", "right", "dont", "don't")
