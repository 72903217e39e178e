"""Goal text to a mission, or a refusal that names the words at fault."""

from wayhawk.language.clauses import ClauseReader
from wayhawk.language.context import settle
from wayhawk.language.describe import describe_step, describe_thing
from wayhawk.language.ordering import in_flying_order, split_clauses
from wayhawk.language.refusal import refuse
from wayhawk.language.scanner import scan
from wayhawk.language.syntax import EXAMPLE, parse_tokens
from wayhawk.language.tagging import tag
from wayhawk.mission import GoTo, Land, Mission, Thing
from wayhawk.wire.errors import Refused

MAX_CHARACTERS = 1000
MAX_STEPS = 20


def parse_goal(text: str) -> Mission:
    if len(text) > MAX_CHARACTERS:
        raise Refused(f"the goal has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    if not text.strip():
        raise Refused(f"the goal is empty; {EXAMPLE}")
    plain = " ".join(text.split())
    tokens = settle(tag(scan(text)))
    if not tokens:
        refuse(plain, f"it asks for nothing; {EXAMPLE}")
    clauses = split_clauses(parse_tokens(tokens))
    reader = ClauseReader()
    for clause in clauses:
        reader.read(clause)
    if reader.unused_remark:
        refuse(reader.unused_remark.node, "it does not say what to do")
    steps = in_flying_order(clauses)
    if not steps:
        refuse(plain, "it gives nowhere to go; add what to do instead")
    mission = Mission(text, tuple(steps), tuple(reader.keep_away), tuple(reader.never))
    _check_can_be_flown(mission)
    return mission


def _check_can_be_flown(mission: Mission) -> None:
    steps = mission.steps
    if len(steps) > MAX_STEPS:
        raise Refused(f"the goal has {len(steps)} steps; the limit is {MAX_STEPS}")
    if Land() in steps[:-1]:
        refuse(
            "land", f'it must be the last step, but "{describe_step(steps[steps.index(Land()) + 1])}" follows'
        )
    forbidden = [*mission.never, *(kept.thing for kept in mission.keep_away)]
    for target in (step.thing for step in steps if isinstance(step, GoTo)):
        for wrong in (*forbidden, *target.excluding):
            if _covers(wrong, target):
                refuse(describe_thing(wrong), "the goal both goes to it and rules it out")


def _covers(general: Thing, particular: Thing) -> bool:
    """Whether whatever fits `particular` must fit `general`."""
    return (
        particular.noun in (general.noun, general.noun.removesuffix("s"), general.noun.removesuffix("es"))
        and general.color in (None, particular.color)
        and general.material in (None, particular.material)
        and general.rank in (None, particular.rank)
        and general.other in (False, particular.other)
        and set(general.relations) <= set(particular.relations)
        and set(general.excluding) <= set(particular.excluding)
    )
