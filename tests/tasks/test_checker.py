import pytest

from squidtui_engine.task import Difficulty
from squidtui_tasks.checker import check_task, run
from squidtui_tasks.checker.report import TaskCheck
from tests.tasks import broken

FAULTS = {
    TaskCheck.LASTING: {"EndsEarly": "turn 200 of 200 raised IndexError", "EndsOnMistakes": "always wrong"},
    TaskCheck.CONTRACT: {
        "LacksActions": "AttributeError",
        "OffersForfeit": "belongs to the engine",
        "ShoutsAnAction": "lower-case",
        "ChangesItsRules": "rules changes during the game",
        "AlwaysShowsExamples": "Examples.NONE",
        "LongBrief": "one line",
        "NoFeedback": "feedback must be text",
        "TallPicture": "8 lines",
        "WidePicture": "45 cells",
        "EmojiPicture": "one cell wide",
        "BarePicture": "tuple of Span",
    },
    TaskCheck.DETERMINISM: {"Unseeded": "played again", "DrawsWhenObserved": "looking at the game"},
    TaskCheck.INDEPENDENCE: {
        "SharesItsStream": "other games run beside it",
        "RuleFollowsExamples": "hidden_rule changes with examples",
        "StimuliFollowExamples": "observation changes with examples = none",
        "OtherBareExamples": "bare examples",
        "RollsDeath": "'eliminated'",
        "PaysItsOwnReward": "'25 points'",
    },
    TaskCheck.PERFECT_POLICY: {
        "NothingRight": "no action is right",
        "EverythingRight": "every action is right",
        "RightButNotOffered": "not on offer",
        "HiddenCoin": "cannot always be right",
    },
    TaskCheck.BALANCE: {"Lopsided": "leave is right on"},
    TaskCheck.PROBE: {
        "MarksKeywords": "listing earns 100",
        "ProbeAcceptsAnyWord": "100",
        "ProbeMisreadsTheTruth": "the true statement",
        "ProbeOffersOnlyTheAnswer": "two values or more",
        "ProbeLacksTheAnswer": "is no value",
        "ProbeLacksASlot": "with each of",
        "ProbeAsksForMore": "the hidden rule fills",
        "ProbeRunsSlotsTogether": "needs a word",
        "RulesTell": "states the hidden rule",
    },
    TaskCheck.OPEN_RULES: {
        "ForgetsTheTruth": "leaves out the hidden rule after 3 turns",
        "ReopensRules": "brings back",
        "RepeatsRules": "twice",
    },
}


def check(game, seeds=1):
    return check_task(broken.TaskOf(game), range(seeds), [Difficulty.EASY])


def messages(report, kind):
    return " ".join(finding.message for finding in report.findings if finding.check is kind)


@pytest.fixture
def one_process(monkeypatch):
    monkeypatch.setattr(run, "unstable", lambda subjects: [])


def test_the_sound_task_passes():
    report = check(broken.Sound, seeds=16)
    assert report.passed
    assert str(report) == "Every check passed."


def test_each_check_has_a_broken_task():
    assert set(FAULTS) == set(TaskCheck)


@pytest.mark.usefixtures("one_process")
@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in FAULTS for name in FAULTS[kind]])
def test_a_broken_task_fails_the_check_that_it_breaks(kind, name):
    report = check(getattr(broken, name))
    assert not report.passed
    assert FAULTS[kind][name] in messages(report, kind)


@pytest.mark.usefixtures("one_process")
def test_a_rule_that_never_varies_fails_and_few_seeds_say_that_they_cannot_tell():
    assert "one fixed answer" in messages(check(broken.OneRule, seeds=16), TaskCheck.PROBE)
    few = check(broken.OneRule, seeds=2)
    assert few.passed
    assert few.skipped == ("that the rule varies, which takes 16 seeds",)


def test_dependence_on_hash_order_shows_in_another_process():
    (finding,) = check(broken.FollowsHashOrder).findings
    assert finding.check is TaskCheck.DETERMINISM
    assert "another process" in finding.message


def test_a_task_that_cannot_be_sent_to_another_process_is_reported_as_not_checked():
    class Local(broken.Sound):
        pass

    report = check(Local)
    assert report.passed
    assert "Not checked: determinism across processes" in str(report)


def test_a_task_that_another_process_cannot_import_is_reported_as_not_checked(monkeypatch):
    patched_in = type("PatchedIn", (broken.Sound,), {"__module__": broken.__name__})
    monkeypatch.setattr(broken, "PatchedIn", patched_in, raising=False)
    report = check(patched_in)
    assert report.passed
    assert "PatchedIn" in report.skipped[-1]


def test_a_crash_names_its_line():
    assert "broken.py:" in messages(check(broken.EndsEarly), TaskCheck.LASTING)


def test_checking_nothing_is_refused():
    with pytest.raises(ValueError, match="at least one seed"):
        check(broken.Sound, seeds=0)
