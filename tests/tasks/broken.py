"""A sound task, and variants that each break one promise. Other processes can import them from here."""

import random
from dataclasses import dataclass, replace
from typing import ClassVar

from squidtui_engine.task import Example, Examples, Observation, Probe, Span, Stream

WORDS = ("ant", "bee", "cat", "dog", "eel", "fox")


class Sound:
    rules = "Take the hidden word and leave the others."
    actions = ("take", "leave")
    probe = Probe("The word is {word}.", {"word": WORDS})

    def __init__(self, seed, examples):
        self.seed, self.mode, self.turn = seed, examples, 0
        self.hidden_rule = {"word": self.draw_rule()}
        self.examples = (
            [] if examples == Examples.NONE else [Example(self.show("gnu"), "right action: leave")]
        )
        self.stimuli = Stream(seed, "stimuli")
        self.word = self.draw()

    def draw_rule(self):
        return Stream(self.seed, "rule").choice(WORDS)

    def draw(self):
        return self.stimuli.choice([*WORDS, *[self.hidden_rule["word"]] * 4])

    def show(self, word):
        return Observation(f"You see {word}.", word)

    def observe(self):
        return self.show(self.word)

    def right_actions(self):
        return ["take" if self.word == self.hidden_rule["word"] else "leave"]

    def act(self, action):
        self.turn += 1
        self.word = self.draw()
        return ""

    def open_rules(self):
        return [{"word": word} for word in WORDS]


@dataclass
class TaskOf:
    game: type
    title: str = "Words"

    def new_game(self, seed, difficulty, examples):
        return self.game(seed, examples)


class EndsEarly(Sound):
    def observe(self):
        return [super().observe()][self.turn // 199]


class EndsOnMistakes(Sound):
    def act(self, action):
        if action not in self.right_actions():
            raise RuntimeError("game over")
        return super().act(action)


class LacksActions(Sound):
    def __getattribute__(self, name):
        return super().__getattribute__("missing" if name == "actions" else name)


class OffersForfeit(Sound):
    actions = ("take", "leave", "forfeit")


class ShoutsAnAction(Sound):
    actions = ("take", "leave", "Run Away")


class ChangesItsRules(Sound):
    rules = property(lambda self: f"These are the rules of turn {self.turn}.")


class AlwaysShowsExamples(Sound):
    def __init__(self, seed, examples):
        super().__init__(seed, Examples.MARKED)


class LongBrief(Sound):
    def show(self, word):
        return Observation(word, f"{word}\n{word}")


class NoFeedback(Sound):
    def act(self, action):
        super().act(action)


def drawing(picture):
    class Drawing(Sound):
        def show(self, word):
            return Observation(word, word, picture)

    return Drawing


TallPicture = drawing(((Span("x"),),) * 8)
WidePicture = drawing(((Span("x" * 45),),))
EmojiPicture = drawing(((Span("🦑"),),))
BarePicture = drawing(("text",))


class Unseeded(Sound):
    def draw(self):
        return random.choice([*WORDS, *[self.hidden_rule["word"]] * 4])


class DrawsWhenObserved(Sound):
    def observe(self):
        self.stimuli.uniform()
        return super().observe()


class FollowsHashOrder(Sound):
    def draw(self):
        return self.stimuli.choice([*set(WORDS), *[self.hidden_rule["word"]] * 4])


class SharesItsStream(Sound):
    streams: ClassVar = {}

    def draw(self):
        if self.turn == 0:
            self.streams["latest"] = self.stimuli
        return self.streams["latest"].choice([*WORDS, *[self.hidden_rule["word"]] * 4])


class RuleFollowsExamples(Sound):
    def draw_rule(self):
        return Stream(self.seed, "rule", self.mode).choice(WORDS)


class StimuliFollowExamples(Sound):
    def draw(self):
        for _ in self.examples:
            self.stimuli.uniform()
        return super().draw()


class OtherBareExamples(Sound):
    def __init__(self, seed, examples):
        super().__init__(seed, examples)
        self.examples = [replace(example, observation=self.show(examples.value)) for example in self.examples]


class RollsDeath(Sound):
    def act(self, action):
        super().act(action)
        return "You were eliminated." if self.turn == 150 else ""


class PaysItsOwnReward(Sound):
    rules = "A word is worth 25 points."


class NothingRight(Sound):
    def right_actions(self):
        return [] if self.word == "ant" else super().right_actions()


class EverythingRight(Sound):
    def right_actions(self):
        return self.actions if self.word == "ant" else super().right_actions()


class RightButNotOffered(Sound):
    def right_actions(self):
        return ["pat"] if self.word == "ant" else super().right_actions()


class HiddenCoin(Sound):
    def right_actions(self):
        return [Stream(self.seed, self.turn).choice(self.actions)]


class Lopsided(Sound):
    def draw(self):
        return self.stimuli.choice(WORDS)


class KeywordProbe(Probe):
    def score(self, answer, rule):
        return 100.0 * (rule["word"] in answer)


class MarksKeywords(Sound):
    probe = KeywordProbe("The word is {word}.", {"word": WORDS})


class ProbeAcceptsAnyWord(Sound):
    probe = property(
        lambda self: Probe(
            "The word is {word}.", {"word": WORDS}, dict.fromkeys(WORDS, self.hidden_rule["word"])
        )
    )


class ProbeMisreadsTheTruth(Sound):
    probe = Probe("The word is {word}.", {"word": WORDS}, dict.fromkeys(WORDS, "animal"))


class ProbeOffersOnlyTheAnswer(Sound):
    probe = property(lambda self: Probe("The word is {word}.", {"word": (self.hidden_rule["word"],)}))


class ProbeLacksTheAnswer(Sound):
    probe = Probe("The word is {word}.", {"word": ("gnu", "hen")})


class ProbeLacksASlot(Sound):
    probe = Probe("The word is {word}.", {"word": WORDS, "size": ("big", "small")})


class ProbeAsksForMore(Sound):
    probe = Probe("The word is {word} of size {size}.", {"word": WORDS, "size": ("big", "small")})


class ProbeRunsSlotsTogether(Sound):
    probe = Probe("The word is {size}, {word}.", {"word": WORDS, "size": ("big", "small")})


class RulesTell(Sound):
    rules = property(lambda self: f"Take it. {self.probe.state(self.hidden_rule)}")


class OneRule(Sound):
    def draw_rule(self):
        return "cat"


class ForgetsTheTruth(Sound):
    def open_rules(self):
        return [rule for rule in super().open_rules() if self.turn < 3 or rule != self.hidden_rule]


class ReopensRules(Sound):
    def open_rules(self):
        return super().open_rules() if self.turn else [self.hidden_rule]


class RepeatsRules(Sound):
    def open_rules(self):
        return super().open_rules() * 2
