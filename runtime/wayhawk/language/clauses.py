"""What each clause asks for, read in the order of the text, so that "it" and "one" find their things."""

from dataclasses import replace
from difflib import get_close_matches
from typing import cast

from lark import Token, Tree

from wayhawk.language import motion
from wayhawk.language.motion import words_of
from wayhawk.language.ordering import Clause
from wayhawk.language.purpose import GENERIC_NOUNS
from wayhawk.language.refusal import Node, refuse, text_of, tokens_of
from wayhawk.language.syntax import unknown_order
from wayhawk.language.things import Antecedent, ThingReader, merge
from wayhawk.mission import GoTo, KeepAway, Land, Move, ReturnToStart, Thing, Wait

NO_CONTACT = 0.5
"""The distance kept for "don't hit the X"."""
_PROHIBITIONS = ("never", "keep_away")
_SEPARATE = 'put "then" between steps'
_SURE_STARTS = {"THE", "TO", "COLOR", "MATERIAL", "RANK", "OTHER", "ORDINAL", "NON"}


class ClauseReader:
    def __init__(self) -> None:
        self.never: list[Thing] = []
        self.keep_away: list[KeepAway] = []
        self.unused_remark: Clause | None = None
        self._named: Antecedent | None = None
        self._previous: Clause | None = None
        self._sense = ""
        """What the previous clause did; a bare thing after it may do the same."""
        self._ends_with: str | None = None
        self._visit: Clause | None = None
        """The clause that goes to the thing named last, until the drone leaves it."""

    def read(self, clause: Clause) -> None:
        sense = str(clause.node.data)
        self._check_links(clause)
        ends_with, self._ends_with = self._ends_with, None
        if sense == "mention":
            sense = self._mention(clause, ends_with)
        else:
            getattr(self, f"_read_{sense}")(clause)
        self._previous, self._sense = clause, sense

    def _check_links(self, clause: Clause) -> None:
        sense, previous = clause.node.data, self._previous
        prohibits, after_prohibition = sense in _PROHIBITIONS, self._sense in _PROHIBITIONS
        if prohibits and clause.linked("BEFORE", "AFTER", "VIA", "FIRST", "LAST"):
            refuse(clause.text, "a prohibition holds for the whole flight")
        if after_prohibition and clause.linked("BEFORE", "AFTER") and not clause.linked("STOP", "THEN"):
            refuse(clause.text, "a prohibition holds for the whole flight")
        if clause.linked("NOR") and not (after_prohibition and sense == "mention"):
            refuse(clause.text, "a goal cannot offer a choice")
        if clause.linked("INSTEAD") and not (after_prohibition or self.never):
            refuse(clause.text, "give only the steps to fly")
        ordered = clause.linked("FIRST", "EARLIER", "BEFORE", "AFTER", "VIA")
        at_once = any(link.startswith("whil") for link in clause.links)
        if clause.linked("BUT") and not prohibits and (at_once or not (after_prohibition or ordered)):
            refuse(clause.text, f"steps are flown one at a time; {_SEPARATE}")
        if previous is None or prohibits:
            return
        under_the_not = previous.opening.type == "DONT" and not previous.links and clause.node.data != "visit"
        if under_the_not and [link.type for link in clause.links] == ["AND"] and sense != "mention":
            refuse(clause.text, f'it could be part of what "{previous.opening}" forbids; {_SEPARATE}')
        continues = clause.linked("THEN", "LAST", "STOP") or (previous.is_gerund and clause.linked("AND"))
        if clause.is_gerund and not (
            ordered or continues or clause.opening.startswith(("ending", "finishing"))
        ):
            refuse(clause.text, f"steps are flown one at a time; {_SEPARATE}")
        if not clause.links:
            _check_run_on(previous, clause)

    def _thing(self, clause: Clause) -> Thing:
        node = next(
            child for child in clause.node.children if isinstance(child, Tree) and child.data == "thing"
        )
        reader = ThingReader.read(node, self._named)
        for place in clause.node.find_data("place"):
            reader.modify(Tree("modifier", [Token("ASIDE", ","), *place.children]))
        head = reader.head
        refers_back = not head.noun or head.same_as is not None
        # "Not the nearest barrel, the other one" is other than that one, not other than those visited.
        if (
            head.other
            and self._named
            and self._sense == "never"
            and head.noun in ("", self._named.draft.noun)
        ):
            head.other = False
            head.excluding.append(replace(self._named.draft, same_as=self._named.thing))
        thing = reader.finish(node)
        if refers_back:
            self.unused_remark = None
        if not head.same_as:
            self._visit = None
        self._named, self._ends_with = Antecedent(head, thing), reader.ends_with
        return thing

    def _go_to(self, clause: Clause, thing: Thing) -> None:
        """Goes there, unless "it" is where the drone already is."""
        if self._visit is None:
            clause.steps.append(GoTo(thing))
            self._visit = clause

    def _read_visit(self, clause: Clause) -> None:
        if words_of(clause.node, "THERE"):
            if self._named is None:
                refuse(clause.node, "nothing has been named yet")
            self.unused_remark = None
            self._go_to(clause, self._named.thing)
        else:
            self._go_to(clause, self._thing(clause))
        clause.steps += filter(None, [motion.read_wait(clause.node)])

    def _read_search(self, clause: Clause) -> None:
        if str(clause.opening) not in ("look", "search", "check"):
            refuse(clause.node, "the drone can go to things, move, turn, wait, return and land")
        self._read_visit(clause)

    def _read_home(self, clause: Clause) -> None:
        clause.steps.append(ReturnToStart())
        self._visit = None

    def _read_move(self, clause: Clause) -> None:
        move, previous = motion.read_move(clause.node), self._previous
        has_verb = clause.opening.type in ("GO", "CLIMB")
        if previous and not has_verb and not clause.linked("THEN", "AND", "FIRST", "LAST", "AFTER", "BEFORE"):
            names_a_thing = any(previous.node.find_data("thing"))
            if names_a_thing and (clause.opening.type == "LENGTH" or not clause.links):
                refuse(clause.node, f"a thing cannot be picked by its distance; {_SEPARATE}")
        self._visit = None
        if (
            previous
            and self._sense == "move"
            and not has_verb
            and [link.type for link in clause.links] == ["AND"]
        ):
            combined = motion.combine(cast(Move, previous.steps[-1]), move)
            if combined:
                # The clause takes the other's place in the order.
                clause.links, previous.steps, move = previous.links, [], combined
        clause.steps.append(move)

    def _read_turn(self, clause: Clause) -> None:
        clause.steps.append(motion.read_turn(clause.node))

    def _read_wait(self, clause: Clause) -> None:
        if clause.opening.type == "DURATION" and not clause.linked("AFTER"):
            refuse(clause.node, 'say "wait" before a time')
        elsewhere = self._go_to_spot(clause)
        if clause.opening.type == "STAY" and clause.steps and self._previous and not clause.linked("THEN"):
            refuse(clause.node, f"the drone cannot stay near one thing on its way to another; {_SEPARATE}")
        wait = motion.read_wait(clause.node)
        if wait or not elsewhere:
            clause.steps.append(wait or Wait(motion.SHORT_WAIT))

    def _read_land(self, clause: Clause) -> None:
        self._go_to_spot(clause)
        clause.steps.append(Land())

    def _go_to_spot(self, clause: Clause) -> bool:
        if words_of(clause.node, "HOME"):
            self._read_home(clause)
        elif words_of(clause.node, "NEAR"):
            self._go_to(clause, self._thing(clause))
        elif words_of(clause.node, "THERE") and self.unused_remark and self._named:
            self.unused_remark = None
            self._go_to(clause, self._named.thing)
        return bool(words_of(clause.node, "NEAR"))

    def _read_never(self, clause: Clause) -> None:
        self.never.append(self._thing(clause))

    def _read_keep_away(self, clause: Clause) -> None:
        kept = KeepAway(self._thing(clause))
        if lengths := words_of(clause.node, "LENGTH"):
            kept = replace(kept, distance=motion.read_length(lengths[0]))
        elif words_of(clause.node, "HIT"):
            kept = replace(kept, distance=NO_CONTACT)
        self.keep_away.append(kept)

    def _read_remark(self, clause: Clause) -> None:
        if self.unused_remark:
            refuse(self.unused_remark.node, "it does not say what to do")
        self._thing(clause)
        self.unused_remark = clause

    def _read_hint(self, clause: Clause) -> None:
        """Adds "it is behind the shelves" to the thing before."""
        if self._named is None or self._visit is not self._previous or self._visit is None:
            refuse(clause.node, "put it straight after the thing to go to")
        reader = ThingReader(self._named.draft, None)
        first, *modifiers = cast(list[Node], cast(Node, clause.node.children[1]).children)
        reader.modify(Tree("modifier", [Token("THAT", "it is"), *first.children]))
        for modifier in modifiers:
            reader.modify(modifier)
        self._revise(reader.finish(clause.node))

    def _revise(self, thing: Thing) -> None:
        assert self._visit and self._named
        self._visit.steps[0] = GoTo(thing)
        self._named = Antecedent(self._named.draft, thing)

    def _mention(self, clause: Clause, ends_with: str | None) -> str:
        """A thing with no verb of its own. Returns what it turned out to do."""
        self._check_is_a_thing(clause)
        next_step = clause.linked("THEN", "FIRST", "LAST", "BEFORE", "AFTER", "VIA", "EARLIER")
        if self._sense in _PROHIBITIONS:
            return self._after_prohibition(clause, next_step)
        if self._sense == "remark" and not any(word.type == "ONE" for word in tokens_of(clause.node)):
            refuse(clause.node, 'say "go to" before it')
        if not next_step and clause.opening.type != "TO" and self._visit and self._named:
            if ends_with == "exclusion" or (self._is_pronoun(clause) and clause.linked("COMMA", "STOP")):
                return self._add_to_last_thing(clause, ends_with)
            plain = not any(clause.node.find_data("modifier"))
            if ends_with == "anchor" and clause.linked("AND_THING") and plain:
                refuse(clause.text, f"it could be a step or part of the thing before; {_SEPARATE}")
        self._read_visit(clause)
        return "visit"

    def _check_is_a_thing(self, clause: Clause) -> None:
        """Without a verb, only an article or a known adjective shows that words name a thing."""
        opening = clause.opening
        takes_a_thing = clause.linked("VIA") or (
            self._sense in _PROHIBITIONS and clause.linked("AND_THING", "NOR")
        )
        if opening.type not in _SURE_STARTS and str(opening) not in GENERIC_NOUNS and not takes_a_thing:
            unknown_order(text_of(clause.node).split())

    def _is_pronoun(self, clause: Clause) -> bool:
        thing = cast(Node, clause.node.children[0])
        return not words_of(cast(Node, thing.children[0]), "WORD")

    def _after_prohibition(self, clause: Clause, next_step: bool) -> str:
        assert self._previous
        # "Not the desk, the chair" corrects; "skip the desk, the chair and the bin" lists.
        corrects = self._previous.opening.type == "NOT" and self._previous.node.data == "never"
        if clause.linked("BUT", "INSTEAD") or (corrects and clause.linked("COMMA", "STOP") and not next_step):
            self._read_visit(clause)
            self._ends_with = "exclusion"
            return "visit"
        # "Go to the desk, avoiding the forklift, then the chair": "avoiding" was only an aside.
        if clause.linked("THEN") and self._previous.is_gerund:
            self._read_visit(clause)
            return "visit"
        if next_step or clause.linked("STOP"):
            refuse(clause.text, 'after a prohibition, say "go to" before a thing to go to')
        if self._sense == "never":
            self.never.append(self._thing(clause))
        else:
            self.keep_away.append(replace(self.keep_away[-1], thing=self._thing(clause)))
        return self._sense

    def _add_to_last_thing(self, clause: Clause, ends_with: str | None) -> str:
        """Reads the end of "a barrel, the red one" or "any barrel except the red one and the blue one"."""
        assert self._named and self._previous
        node = cast(Node, clause.node.children[0])
        head, extra = self._named.draft, ThingReader.read(node, self._named).head
        lists = any(word.type == "EXCEPT" for word in tokens_of(self._previous.node))
        unclear = f"it could be a step or part of the thing before; {_SEPARATE}"
        if extra.noun not in ("", head.noun) or head.same_as or len(clause.node.children) > 1:
            refuse(clause.text, unclear)
        if ends_with == "exclusion" and (lists or self._sense == "exclusion") and not extra.other:
            head.excluding.append(extra)
            sense = "exclusion"
        elif clause.linked("AND_THING"):
            refuse(clause.text, unclear)
        else:
            merge(head, replace(extra, other=extra.other and not head.excluding), clause.text)
            sense = "visit"
        self._revise(ThingReader(head, None).finish(node))
        self._ends_with = "exclusion"
        return sense


def _check_run_on(previous: Clause, clause: Clause) -> None:
    """With nothing between two clauses, the end of the first might be a word that was not understood."""
    last = tokens_of(previous.node)[-2:]
    has_verb = clause.node.data != "mention" and clause.opening.type not in ("HOME", "BACK", "TO")
    if not has_verb or [word.type for word in last] == ["NOT", "WORD"]:
        refuse(f"{last[-1]} {text_of(clause.node)}", f"it is not understood; {_SEPARATE}")
    two_words = [word.type for word in last] == ["WORD", "WORD"]
    if two_words and get_close_matches(
        str(last[-1]), ("dont", "not", "never", "then", "and", "avoid"), 1, 0.65
    ):
        refuse(last[-1], f"it may be misspelt; {_SEPARATE}")
