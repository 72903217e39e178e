"""The words that give a goal its structure. Any other word can only be part of a thing's name.

Each entry is `KIND` or `KIND meaning`, then its phrases between commas. In a phrase, `a/b` is either word,
`a?` is optional, and `_` is a space inside one alternative. The kinds are the terminals of goal.lark.
"""

from itertools import product

_GO = "go/fly/move/head/travel/proceed/navigate/come/get/drive/continue/advance/run/walk/zip/pop/cruise/hop"
_GOING = "going/flying/moving/heading/travelling/traveling/proceeding/navigating/coming/getting/returning"
_DRONE = "you/yourself/me/us/here/the_drone/where_you_are/your_position/your_current_position"
_PLACE = "room/warehouse/building/area/scene/place/space/hall/hangar"

_ACTIONS = {
    "GO": f"""{_GO}, {_GOING}, make/making/find/work your way, take/bring/get/lead/fly/guide me/us/yourself,
        take/bring/send/fly/move/get/navigate the drone, keep going/flying/moving, carry/move/go on, strafe,
        slide, shift, sidestep, scoot, drift, nudge, gone, flown, moved, set a? course""",
    "FIND": f"""find/locate/seek/approach/visit/reach/inspect/check/spot/goto/examine/investigate/revisit,
        finding/locating/approaching/visiting/reaching/inspecting/checking, found/reached/visited/inspected,
        find/show/get me/us, check/seek/scope out, check on, look/search/hunt/scan/head/make/aim/looking for,
        searching for, track/hunt down, look/search/hunt/scan around for, search the {_PLACE} for,
        take/have a closer/close/quick? look at, go look at, go and look at, go see, go and see, swing/drop by,
        where is/are, wheres, i/we need/want, i am looking for, i would like, can/do you see, home/close in on,
        your/the? target/destination/goal is, target/destination/goal :, arrive/arrived/arriving at, call at,
        {_GO} closer/nearer to, end/finish/ending/finishing up? at/by/with, start/begin/starting with/at,
        show me/us where, show/lead me/us? the way to, pull up to/at/by/beside/alongside, pay a visit to""",
    "TO": "to, toward, towards, over/up/down/across/out/on/off/straight/directly/right to, on over to, "
    "all the way over? to, over/straight/directly toward/towards, right/straight up/over to",
    "RETURN": f"return, returning, returned, rtl, rth, rtb, {_GO} back here, return here",
    "HOME": """home, base, home base, the? home position/point, the/your? start/beginning/origin,
        the/your? start/starting/launch/takeoff/take_off/original/initial point/position/spot/location/place,
        launch, where you/we/it started/began/took_off/launched/came from?, where you/we took off""",
    "BACK back": "back",
    "CLIMB up": "climb, ascend, rise, climbing, ascending, rising, gain, increase/raise your? altitude/height",
    "CLIMB down": "descend, drop, sink, lower, descending, dropping, lose, decrease/reduce/lower your? "
    "altitude/height",
    "CLIMB back": "reverse, reversing, retreat, back up/off/away, backing up",
    "TURN": "turn, rotate, yaw, spin, pivot, swivel, turning, rotating, turned, face, look, hang a, take a",
    "MAKE": "make, do, perform, making, doing",
    "AROUND 180": """turn/turning/turned/rotate around/round/about, turn back, about face/turn,
        make/do/perform? a? u turn, face/look the other/opposite way/direction, face/look backwards/behind_you,
        do a one eighty""",
    "AROUND 360": "look/looking/spin/spinning around/round, have/take a look around/round, do a three sixty",
    "WAIT": """wait, hover, pause, hold, stop, halt, loiter, hang/hold on, stand by, standby, linger, freeze,
        waiting, hovering, pausing, holding, stopping, waited, hold/keep/maintain your/the? position/station,
        keep/hold/stand still/steady, keep hovering, hang out/around/tight, sit tight, do nothing/not_move,
        position yourself, park yourself""",
    "STAY": "stay, remain, staying, remaining",
    "KEEP": "keep, maintain, keeping, maintaining, leave",
    "LAND": """land/landing/touch_down/touchdown/set_down/touching_down on_the_floor/on_the_ground?,
        set/put yourself/it/her/the_drone down, come in to land, come in for a landing""",
    "AVOID": """avoid, avoiding, steer/steering clear of, watch/look/watching out for, beware of?, mind,
        be careful of/around/near, keep/keeping/maintain your/a/some/a_safe distance from/to,
        stay/keep/staying/keeping out of the way of""",
    "GIVE": "give, giving",
    "BERTH": "a wide berth, plenty of room/space, some room/space",
    "HIT": "hit, hitting, touch, touching, bump/bumping/crash/crashing/run/fly into, collide/colliding with",
    "SKIP": "skip, ignore, disregard, forget about?, never mind, skipping, ignoring, bypass, leave out, "
    "do not bother with, pay no attention to",
    "THERE_IS": "there is/are, there should be",
    "IT_IS": "it is, they are, it should/will be, you will find it",
}

_LINKS = {
    "THEN": """then, next, afterwards, afterward, after that/this/which, subsequently, followed by, ->, secondly,
        thirdly, from there, once/when there/done/finished, when/once/after you are there/done/finished,
        when/once/after you get/arrive there, when/once you arrive, on/upon arrival, once that is done""",
    "AND": "and, &, plus, as well as, and also, also",
    "BUT": "but, while, whilst, however, though, although",
    "OR": "or, nor",
    "COMMA": ":, (, ), -",
    "FIRST": "first, firstly, first of all, first off, to start/begin with, start/begin by, before anything else",
    "EARLIER": "before that/this, beforehand, before you do that/this, on the/your way there?",
    "LAST": "finally, lastly, last, last of all, at the end, to finish, finish/end by",
    "BEFORE": "before, prior to",
    "BEFORE you": "before you/we",
    "AFTER": "after, upon, having",
    "AFTER you": "after/once/when/as_soon_as you/we have?",
    "VIA": "via, by way of, stopping at/by",
    "INSTEAD": "instead",
    "FOR": "for",
    "NOT": "not, do not, never, neither, must/should/shall not, under no circumstances, on no account, "
    "no need to, i do not want you to, do not ever, never ever",
    "RATHER": "instead of, rather than, as opposed to",
    "EXCEPT": "except for?, other than, apart/aside from, besides, excluding, save for, different from/to/than",
}

_PLACES = {
    "NEAR near": "near to?, next/close/adjacent/nearby to, beside, by, at, alongside, against, anywhere near, "
    "up against, up close to, too close/near to?, in the vicinity of",
    "RELATION left_of": "left of, to/on/at the left hand? side? of",
    "RELATION right_of": "right of, to/on/at the right hand? side? of",
    "RELATION behind": "behind, beyond, past, in back of, on the far/other/opposite side of, round/around behind",
    "RELATION in_front_of": "in front of, infront of, on the near side of, on this side of",
    "RELATION on": "on, on top of, atop",
    "RELATION under": "under, underneath, beneath, below",
    "BETWEEN": "in? between, in the middle between",
    "AWAY": "far/well? away from, far from, well? clear of, back from",
    "FROM": "from",
    "WITHIN": "within, closer/nearer than",
    "SIDE left": "off/over? to/on/at the/your/my/our left hand? side?, to/on the left of you/me, left of you/me",
    "SIDE right": "off/over? to/on/at the/your/my/our right hand? side?, to/on the right of you/me, "
    "right of you/me",
    "SIDE forward": "straight/up/dead? ahead, straight? ahead of you/me/us, in front, in front of you/me/us",
    "SIDE back": "behind you/me/us/the_drone, to the/your rear",
    "SIDE near": "near/beside/next_to/close_to you/me/us",
    "WAY left": "left, leftward, leftwards, to port",
    "WAY right": "right, rightward, rightwards, to starboard",
    "WAY forward": "straight? forward/forwards, fwd, straight on?, onward/onwards",
    "WAY back": "straight? backward/backwards, straight back, in reverse",
    "WAY up": "straight? up/upward/upwards, higher",
    "WAY down": "straight? down/downward/downwards",
    "SPIN left": "anticlockwise, counterclockwise, anti/counter clockwise, ccw",
    "SPIN right": "clockwise, cw",
    "COUNTED_FROM left": "from the/your left",
    "COUNTED_FROM right": "from the/your right",
    "HERE": "here, in place, on the spot, where you are, in position, in the air, right here/where_you_are",
    "THERE": "there, right there",
    "BRIEFLY": "briefly, for? a moment/bit/while/little/little_while/sec, for? a few seconds/secs/moments",
}

_THINGS = {
    "THE": "the, that, this, those, these, my, our, your",
    "THE any": "a, an, any, some, one/any/either/any_one of the/those/these",
    "THAT": "that/which/who is/are, which, who",
    "MADE": "made out? of/from, painted, coloured, colored",
    "ONE": "one, ones",
    "IT": "it, them",
    "OTHER": "other, another, different, another/other one of the, another of the",
    "NON": "non",
    "OF": "of, full of",
    "WITH": "with, that/which/who has/have, wearing, carrying, containing, filled/loaded with, dressed in",
    "WITHOUT": "without, with no, that/which/who has/have no, that/which/who does/do not have",
    "IN": "in",
    "DETAIL": "on/in it/them, on top, on top of it, on the floor/ground/wall/ceiling, on wheels/castors/casters",
    "RANK distance least": f"nearest/closest/nearer/closer to_{_DRONE.replace('/', '/to_')}?, nearby, close by",
    "RANK distance most": "farthest/furthest/farther/further/most_distant away?, far, distant, faraway, "
    f"far away, farthest/furthest/farther/further away? from {_DRONE}",
    "RANK size most": "big, bigger, biggest, large, larger, largest, huge, giant, massive, enormous, bulkiest",
    "RANK size least": "small, smaller, smallest, little, littlest, tiny, tiniest",
    "RANK height most": "tall, taller, tallest",
    "RANK height least": "short, shorter, shortest",
    "RANK leftness most": "leftmost, left most/hand, far left, on/at the far left, "
    "farthest/furthest to_the/on_the? left",
    "RANK leftness least": "rightmost, right most/hand, far right, on/at the far right, "
    "farthest/furthest to_the/on_the? right",
    "OF_THE": "of the/those/these two/three?",
    "FROM_DRONE": f"from {_DRONE}, to you/me/us/the_drone",
    "ORDINAL 2": "second, 2 nd",
    "ORDINAL 3": "third, 3 rd",
    "ORDINAL 4": "fourth, 4 th",
    "ORDINAL 5": "fifth, 5 th",
    "COLOR red": "red, crimson, scarlet, maroon, burgundy, reddish",
    "COLOR orange": "orange, amber",
    "COLOR yellow": "yellow, yellowish, golden, gold",
    "COLOR green": "green, greenish, lime/olive/forest green, emerald",
    "COLOR blue": "blue, bluish, navy, navy/sky/royal blue, azure, cobalt, cyan",
    "COLOR purple": "purple, violet, lilac, mauve",
    "COLOR pink": "pink, pinkish, magenta",
    "COLOR brown": "brown, brownish, tan, beige",
    "COLOR black": "black",
    "COLOR grey": "grey, gray, greyish, grayish, silver",
    "COLOR white": "white, whitish, off white, ivory",
    "SHADE": "light, dark, bright, pale, deep",
    "MATERIAL wooden": "wooden, wood, timber, plywood, oak",
    "MATERIAL metal": "metal, metallic, steel, stainless steel, aluminium, aluminum, cast/wrought iron",
    "MATERIAL plastic": "plastic, pvc",
    "MATERIAL cardboard": "cardboard",
    "MATERIAL glass": "glass",
    "MATERIAL fabric": "fabric, cloth, canvas, textile, upholstered",
    "MATERIAL concrete": "concrete, cement",
    "MATERIAL rubber": "rubber",
}

_FILLER = {
    "FILLER": f"""please, pls, plz, kindly, thanks a_lot/so_much?, thank you very_much/so_much?, thx, ty, cheers,
        hey/hi/hello there?, yo, ok, okay, alright, all right, um, uh, er, erm, hmm, oh, so, well, now, just,
        simply, wayhawk, can/could/would/will you possibly/maybe?, would/do you mind, would you be able to,
        would you be so kind as to, i/we want/need/would_like you/the_drone to, i/we want/need/would_like to,
        you/the_drone should/must/need_to/needs_to/have_to/can/will/are_to, let us, go ahead and, try to/and,
        for me/us, if you would/could/can/please/will, if you do not mind, if possible, when you are ready,
        when ready, when you get a chance, do not forget to, make/be sure to/you/that_you, remember to, time to,
        your task/job/mission/goal is to, task/mission :, help me/us to?, good morning/afternoon/evening,
        carefully, safely, gently, somewhere? in the/this {_PLACE}, somewhere? in/around here, over there,
        that/which? you can? see/find, whatever you do, at all times, the whole time/way, along the way,
        without hitting/touching/crashing_into/bumping_into anything, without crashing, be careful, too, as well,
        in colour/color, in altitude/height, of altitude/height/clearance, always, at all, mate, buddy""",
    "ADDRESS": "drone, robot, copter",
    "ROUGHLY": "about, around, roughly, approximately, approx, exactly, precisely, ~, a distance of, "
    "through, a further, an additional/extra",
    "AT_LEAST": "at least, a minimum of, more than, no less/closer than",
    "PROMPTLY": "right now/away, straight away, at once",
    "PLACED": """located, hidden, hiding, standing, sitting, parked, lying, placed, positioned, situated, resting,
        stored, tucked away?, stacked, leaning, mounted, hanging, kept, directly, immediately, partly, partially""",
}

# Names that contain a word from above, and mean none of it.
_NAMES = {
    "WORD": """first aid, bus/door/emergency/wheel stop, no smoking/entry/parking/exit sign, do not enter sign,
        front/back door, front desk/loader, back pack, top hat, high chair/vis/viz/visibility, hi vis/viz,
        hard/disk/flash drive, shower head, go kart/cart, pick up truck, check out counter, 3 d, one way sign,
        white/black board, green house/screen, black box recorder, red bull, orange juice/tree/peel, gold fish,
        metal detector, concrete/cement mixer/truck, glass cleaner, wood chipper/stove, rubber duck/plant/band,
        chest of drawers, fork lift, step ladder/stool, turn table, stand up desk, roll/pull up door/bar,
        walk in fridge/freezer/cooler, two/four wheeler, drop box/cloth, parking spot, wet floor sign""",
}

UNSUPPORTED = {
    "a goal cannot have conditions": "if, unless, until, till, when, whenever, once, whether, provided, "
    "otherwise, else, in case, as long as, only if/when, maybe, perhaps, probably, either, because, since",
    "a goal cannot set the speed": "slow, slower, fast, faster, quick, quicker, asap, hurry, speed, mph, kph, "
    "knots, per, as soon as possible",
    "name each thing and step once, in order": "every, each, all, both, everything, everyone, everywhere, "
    "twice, thrice, times, again, repeat, forever, several, few, many, most, least, more, less, half, dozen",
    "a goal starts now": "tomorrow, today, tonight, later, soon, yesterday, earlier, noon, midnight, during",
    "directions are forward, back, left, right, up and down": "north, south, east, west, northeast, northwest, "
    "southeast, southwest, northern, southern, eastern, western, sideways, diagonal, o'clock",
    "a thing can be near, left of, right of, behind, in front of, between, on or under another": """above, over,
        overhead, inside, outside, into, onto, opposite, across, along, among, amongst, amid, facing, upstairs,
        downstairs, indoors, outdoors, middle, centre, center, central, top, bottom, upper, front, rear, high, low,
        end/edge/side/corner of, halfway, midway, away, off, out, apart, throughout, elsewhere, nowhere, aside""",
    "things can be ranked by distance, size, height, or from left to right": "than, medium, longer, wider, "
    "narrower, heavier, lighter, darker, older, newer, best, worst, same, previous, sixth, seventh, eighth, "
    "ninth, tenth, final, wrong",
    "a goal starts in the air (--takeoff takes off first)": "take/lift off, takeoff, liftoff, arm",
    'say what to do, and use "not" or "don\'t" for the rest': "no, none, nothing, nobody, nope, cannot, "
    "cancel, abort, actually, sorry, scratch that, minus, negative, sans",
}

# These may open a name ("the charge point"), but after one they are an order that cannot be flown.
OTHER_VERBS = """follow, chase, track, circle, orbit, patrol, explore, photograph, film, grab, pick, fetch, bring,
    take, carry, deliver, push, pull, open, close, attack, shoot, ram, crash, destroy, explode, dance, flip, sing,
    count, tell, report, describe, say, scan, search, see, disarm, kill, put, wave, jump, enter, pass, recharge"""
FUNCTION_WORDS = """is, are, am, was, were, be, been, has, have, had, does, did, will, would, could, should, shall,
    might, must, may, i, we, you, he, she, they, me, us, him, her, his, its, their, yourself, what, where, why, how,
    whose, as, like, very, only, even, yet, still, almost, quite, rather, ever, together, anyway, yes, using"""


def _spell_out(pattern: str) -> list[tuple[str, ...]]:
    slots = [[*slot.replace("?", "").split("/"), *([""] if "?" in slot else [])] for slot in pattern.split()]
    return [tuple(" ".join(choice).replace("_", " ").split()) for choice in product(*slots)]


def _index() -> dict[tuple[str, ...], tuple[str, str]]:
    entries = {
        "VERB": OTHER_VERBS,
        "FUNCTION": FUNCTION_WORDS,
        **{f"UNSUPPORTED {reason}": phrases for reason, phrases in UNSUPPORTED.items()},
        **_ACTIONS,
        **_LINKS,
        **_PLACES,
        **_FILLER,
        **_THINGS,
        **_NAMES,
    }
    index = {}
    for entry, patterns in entries.items():
        kind, _, meaning = entry.partition(" ")
        for pattern in patterns.split(","):
            index.update(dict.fromkeys(_spell_out(pattern), (kind, meaning)))
    return index


PHRASES = _index()
"""Words to (kind, meaning)."""
LONGEST_PHRASE = max(map(len, PHRASES))
