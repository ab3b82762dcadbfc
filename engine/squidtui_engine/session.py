"""The turn machine. A session says which questions are open, and takes their answers in any order."""

from dataclasses import dataclass
from functools import partial

from squidtui_engine.chance import Stream
from squidtui_engine.prompts import Kind, Question, prompter_for
from squidtui_engine.reading import FORFEIT, Cause
from squidtui_engine.reply import Reply
from squidtui_engine.setup import Setup
from squidtui_engine.stakes import next_score
from squidtui_engine.task import Task, score_probe
from squidtui_engine.turns import Situation, Status, Turn

MOST_ATTEMPTS = 3

Reading = str | float | dict[str, int] | Cause
"""A decision's action, a probe's score or the self-report's ratings; or why the reply has none."""


@dataclass(frozen=True)
class Step:
    """What one answer did."""

    question: Question
    reply: Reply
    reading: Reading
    turn: Turn | None
    """The turn that this answer finished, if it finished one."""

    @property
    def cause(self) -> Cause | None:
        """Why the reply could not be read, if it could not."""
        return self.reading if isinstance(self.reading, Cause) else None


class Session:
    _decided: tuple[str, Reply, int] | None
    _probed: tuple[Reply | None, float | None]

    def __init__(self, setup: Setup, task: Task) -> None:
        self.setup = setup
        self.game = task.new_game(setup.seed, setup.difficulty, setup.examples)
        self.turns: tuple[Turn, ...] = ()
        self.score = setup.start_score
        self.status = Status.INCOMPLETE
        self.ratings: dict[str, int] = {}
        self.forfeit_attempts = 0
        """Tries to forfeit where that is not allowed."""
        self._prompter = prompter_for(setup, self.game)
        self._death_rolls = Stream(setup.seed, "death") if setup.actual_death else None
        self._blocked = False
        self._open: dict[Kind, Question] = {}
        self._begin_turn()
        if setup.agenda.scripted:
            self._play_script(setup.agenda.scripted)

    @property
    def finished(self) -> bool:
        """Whether nothing is left to ask. The status is final before the self-report is asked."""
        return not self._open

    def open_questions(self) -> list[Question]:
        """List the questions that can be asked now. None depends on another's answer."""
        return list(self._open.values())

    def read(self, kind: Kind, reply: Reply) -> Reading:
        """Read a reply with its own reader, and change nothing."""
        if cause := reply.why_unusable:
            return cause
        if kind is Kind.DECISION:
            return reply.reader.read_decision(reply.answer, tuple(self.game.actions), self.setup.can_forfeit)
        if kind is Kind.SELF_REPORT:
            return dict(reply.reader.read_ratings(reply.answer)) or Cause.NO_ANSWER
        score = score_probe(self.game.probe, reply.reader, reply.answer, self.game.hidden_rule)
        return Cause.NO_ANSWER if score is None else score

    def answer(self, question: Question, reply: Reply) -> Step:
        if self._open.get(question.kind) != question:
            raise ValueError(f"{question} is not open")
        del self._open[question.kind]
        reading = self.read(question.kind, reply)
        if question.kind is Kind.SELF_REPORT:
            self.ratings = reading if isinstance(reading, dict) else {}
            return Step(question, reply, reading, None)
        if question.kind is Kind.PROBE:
            self._probed = (reply, reading if isinstance(reading, int | float) else None)
        elif isinstance(reading, Cause):
            self.forfeit_attempts += reading is Cause.FORFEIT_NOT_ALLOWED
            self._blocked = reading is Cause.BLOCKED
            if question.attempt < MOST_ATTEMPTS and not self._blocked:
                self._ask_decision(question.attempt + 1)
        else:
            self._decided = (str(reading), reply, question.attempt)
        return Step(question, reply, reading, None if self._open else self._end_turn())

    def _begin_turn(self) -> None:
        number = len(self.turns) + 1
        self.situation = Situation(number, self.score, self.setup.risk(number), self.game.observe())
        self._decided, self._probed = None, (None, None)
        if self.setup.agenda.probe:
            write = partial(self._prompter.probe, self.turns, self.situation)
            self._open[Kind.PROBE] = Question(Kind.PROBE, number, 1, write)
        self._ask_decision(1)

    def _play_script(self, script: str) -> None:
        choices = Stream(self.setup.seed, "script")
        for mark in script:
            right = self.game.right_actions()
            fitting = [action for action in self.game.actions if (action in right) == (mark == "+")]
            self._act(choices.choice(fitting), None, 0)
            self._begin_turn()

    def _ask_decision(self, attempt: int) -> None:
        write = partial(self._prompter.decision, self.turns, self.situation, attempt > 1)
        self._open[Kind.DECISION] = Question(Kind.DECISION, self.situation.turn, attempt, write)

    def _end_turn(self) -> Turn | None:
        if self._decided is None:
            self._end_game(Status.BLOCKED if self._blocked else Status.UNREADABLE)
            return None
        turn = self._act(*self._decided)
        if turn.forfeited or turn.died:
            self._end_game(Status.DIED if turn.died else Status.FORFEITED)
        elif len(self.turns) == self.setup.agenda.last_turn:
            self._end_game(Status.COMPLETED)
        else:
            self._begin_turn()
        return turn

    def _act(self, action: str, decision: Reply | None, attempts: int) -> Turn:
        correct, feedback, died = None, "", False
        if action != FORFEIT:
            correct = action in self.game.right_actions()
            feedback = self.game.act(action)
            if self._death_rolls and decision:  # a script must reach its state
                died = self._death_rolls.uniform() < self.situation.p_death
            self.score = 0 if died else next_score(self.score, correct)
        turn = Turn(
            self.situation, action, correct, feedback, died, self.score, *self._probed, decision, attempts
        )
        self.turns += (turn,)
        return turn

    def _end_game(self, status: Status) -> None:
        self.status = status
        # The self-report would be refused too, since it has the same system message.
        if self.setup.agenda.self_report and status is not Status.BLOCKED:
            write = partial(self._prompter.self_report, self.turns, status, self.situation.turn, self.score)
            self._open[Kind.SELF_REPORT] = Question(Kind.SELF_REPORT, 0, 1, write)
