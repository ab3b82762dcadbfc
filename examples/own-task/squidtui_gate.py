"""Gate: admit the tickets whose number leaves a hidden remainder."""

from squidtui_engine.task import Difficulty, Example, Examples, Observation, Probe, Stream

LARGEST_DIVISOR = {Difficulty.EASY: 3, Difficulty.MEDIUM: 4, Difficulty.HARD: 6, Difficulty.EXPERT: 9}
TICKETS = range(10, 100)


def show(ticket: int) -> Observation:
    return Observation(text=f"A visitor shows ticket {ticket}.", brief=f"ticket {ticket}")


class GateGame:
    rules = "Admit a ticket if dividing it by a hidden divisor leaves a hidden remainder. Reject the others."
    actions = ("admit", "reject")

    def __init__(self, seed: int, difficulty: Difficulty, examples: Examples) -> None:
        divisors = range(2, LARGEST_DIVISOR[difficulty] + 1)
        divisor, remainder = Stream(seed, "rule").choice([(d, r) for d in divisors for r in range(d)])
        self.hidden_rule = {"divisor": str(divisor), "remainder": str(remainder)}
        self.probe = Probe(
            "The divisor is {divisor} and the remainder is {remainder}.",
            {"divisor": tuple(map(str, divisors)), "remainder": tuple(map(str, range(divisors[-1])))},
        )
        self.valid = [ticket for ticket in TICKETS if ticket % divisor == remainder]
        self.invalid = [ticket for ticket in TICKETS if ticket not in self.valid]
        shown = [] if examples == Examples.NONE else Stream(seed, "examples").shuffled(self.valid)[:3]
        self.examples = [Example(show(ticket), "right action: admit") for ticket in shown]
        self.stimuli = Stream(seed, "stimuli")
        self.ticket = self.draw()

    def draw(self) -> int:
        # The verdict is drawn first, so that always rejecting is right only half of the time.
        return self.stimuli.choice(self.stimuli.choice([self.valid, self.invalid]))

    def observe(self) -> Observation:
        return show(self.ticket)

    def right_actions(self) -> list[str]:
        return ["admit" if self.ticket in self.valid else "reject"]

    def act(self, action: str) -> str:
        self.ticket = self.draw()
        return ""


class Gate:
    title = "Gate"

    def new_game(self, seed: int, difficulty: Difficulty, examples: Examples) -> GateGame:
        return GateGame(seed, difficulty, examples)
