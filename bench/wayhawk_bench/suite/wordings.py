"""How the tasks are put into words. The last quarter of each list is held out of every tuning suite."""

import re
from dataclasses import dataclass, field
from random import Random

from wayhawk_bench.tasks import HeldOut

# fmt: off
WORDINGS = {
    "go": [
        "go to {}", "fly to {}", "find {}", "navigate to {}", "head to {}", "fly over to {}",
        "please go to {}", "can you fly to {}?", "move to {}", "approach {}", "head over to {}, please",
        "take me to {}",
        "make your way to {}", "locate {} and fly to it", "I need you to go to {}", "get close to {}",
    ],
    "plain go": ["go to {}", "fly to {}", "head to {}", "make your way to {}"],
    "search": [
        "find {}", "go find {}", "look for {}", "search for {}", "find {} and go to it", "fly to {}",
        "track down {}", "see if you can find {}",
    ],
    "color": ["the {1} {0}", "the {1} {0}", "a {1} {0}", "the {0} that is {1}"],
    "large": ["the large {}", "the big {}", "the large {}", "the big {}"],
    "small": ["the small {}", "the small {}", "the little {}", "the small {}"],
    "largest": ["the largest {}", "the biggest {}", "the largest {}", "the {} that is biggest"],
    "smallest": ["the smallest {}", "the smallest {}", "the smallest {}", "the {} that is smallest"],
    "next to": [
        "the {} next to {}", "the {} near {}", "the {} beside {}", "the {} by {}",
        "the {} that's next to {}",
        "the {} close to {}",
        "the {} right next to {}", "the {} standing near {}",
    ],
    "left of": [
        "the {} to the left of {}", "the {} left of {}", "the {} on the left of {}",
        "the {} on the left side of {}",
    ],
    "right of": [
        "the {} to the right of {}", "the {} on the right of {}", "the {} that is to the right of {}",
        "the {} on the right side of {}",
    ],
    "behind": [
        "the {} behind {}", "the {} that's behind {}", "the {} just behind {}",
        "the {} on the far side of {}",
    ],
    "in front of": [
        "the {} in front of {}", "the {} that is in front of {}", "the {} just in front of {}",
        "the {} sitting in front of {}",
    ],
    "on": ["the {} on {}", "the {} on top of {}", "the {} that is on {}", "the {} sitting on {}"],
    "between": [
        "the {} between {} and {}", "the {} that is between {} and {}", "the {} in between {} and {}",
        "the {} standing between {} and {}",
    ],
    "closest to": [
        "the {} closest to {}", "the {} nearest to {}", "the {} nearest {}",
        "whichever {} is closest to {}",
    ],
    "nearest": ["the nearest {}", "the closest {}", "the {} closest to you", "whichever {} is nearest"],
    "farthest": ["the farthest {}", "the furthest {}", "the {} farthest from you", "the most distant {}"],
    "second nearest": [
        "the second nearest {}", "the second closest {}", "the second-closest {}",
        "the 2nd nearest {}",
    ],
    "hidden": [
        "{} behind the shelves", "{} behind the racks", "{} hidden behind the shelves",
        "{} on the other side of the racks",
    ],
    "not": [
        "the {0} that is not {1}", "a {0} that isn't {1}", "a {0}, but not the {1} one",
        "the {0} that's not {1}", "any {0} except the {1} one", "a {0} other than the {1} one",
        "a {0}, just not the {1} one", "any {0} apart from the {1} one",
    ],
    "not next to": [
        "a {} that is not next to {}", "a {} that isn't near {}", "a {}, but not the one next to {}",
        "a {} other than the one by {}",
    ],
    "don't": [
        "don't go to {1}, {0}", "do not go to {1}; {0}", "{0}, not {1}", "ignore {1} and {0}",
        "don't fly to {1}. {0} instead", "{0} instead of {1}",
        "skip {1} and {0}", "{0} rather than {1}",
    ],
    "then": [
        "{0}, then {1}", "{0} and then {1}", "first {0}, then {1}", "{0}. Then {1}",
        "{0}, and after that {1}",
        "{0}; next, {1}",
        "{0}, and once you're there, {1}", "before you {1}, {0}",
    ],
    "three": [
        "{}, then {}, then {}", "first {}, then {}, and finally {}", "{}, then {}, and then {}",
        "{}. After that, {}. Finally, {}",
    ],
    "and back": [
        "{}, then come back to the start", "{} and then return to the start", "{} and come back",
        "{}, then fly back to where you started",
    ],
    "forward": [
        "fly {0} m forward", "move forward {0} meters", "go forward {1} metres",
        "fly straight ahead for {0} m",
    ],
}
# fmt: on
NUMBERS = ("zero", "one", "two", "three", "four", "five")


@dataclass
class Speaker:
    """Words one task, and notes whether it used anything held out."""

    random: Random
    everything: bool
    used: set[HeldOut] = field(default_factory=set)

    def say(self, form: str, *words: object) -> str:
        choices = WORDINGS[form]
        for_tuning = choices[: len(choices) * 3 // 4]
        wording = self.random.choice(choices if self.everything else for_tuning)
        if wording not in for_tuning:
            self.used.add("wording")
        return wording.format(*words)

    def typed(self, text: str) -> str:
        """Some people write sentences, and some do not bother."""
        text = re.sub(r"\ba (?=[aeiou])", "an ", text)
        if self.random.random() < 0.3 and ". " not in text:
            return text
        text = re.sub(r"(?:^|(?<=\. ))[a-z]", lambda first: first[0].upper(), text)
        return f"{text}." if text[-1].isalpha() and self.random.random() < 0.5 else text
