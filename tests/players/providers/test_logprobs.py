"""Token probabilities, from each server's format to the chance of FORFEIT and the exports."""

import json
import math

import pytest
from pydantic import ValidationError

from squidtui.grid.conditions import model_conditions
from squidtui.players.providers.cautions import caution_about, known_cautions
from squidtui.players.providers.faults import ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui_engine.prompts import Prompt, choice_field, object_schema
from tests.players.providers.server import Response

OPENING, CLOSING = '{"action": "', '"}'
FIRST = {"go": 0.4, "FOR": 0.2, "for": 0.15, "F": 0.1, "stay": 0.1, "": 0.03, " FOR": 0.02}
STEPS = [OPENING, ("go", FIRST), "_left", CLOSING]


def decision(*choices):
    return Prompt("The rules.", "Your move.", object_schema({"action": choice_field(choices)}))


DECISION = decision("go_left", "go_right", "stay", "FORFEIT")


def tokens(steps):
    """A step is a certain token, or a token and the chances in its place. A chance below 0 is a logprob."""
    pairs = [(step, {step: 1}) if isinstance(step, str) else step for step in steps]
    return [(text, {one: math.log(p) if p > 0 else p for one, p in top.items()}) for text, top in pairs]


def text_of(steps):
    return "".join(text for text, _ in tokens(steps))


def entries(steps):
    return [
        {"token": text, "top_logprobs": [{"token": one, "logprob": value} for one, value in top.items()]}
        for text, top in tokens(steps)
    ]


def chat(steps, logprobs=..., **message):
    logprobs = {"content": entries(steps)} if logprobs is ... else logprobs
    choice = {"message": {"content": text_of(steps)} | message, "logprobs": logprobs, "finish_reason": "stop"}
    return {"choices": [choice]}


def completions(steps, logprobs=None):
    written, top = zip(*tokens(steps), strict=True)
    logprobs = logprobs or {"tokens": written, "top_logprobs": top}
    return {"choices": [{"text": text_of(steps), "logprobs": logprobs, "finish_reason": "stop"}]}


def llama_completions(steps):
    return completions(steps, {"content": entries(steps)})


def ollama(steps):
    return {"message": {"content": text_of(steps)}, "logprobs": entries(steps), "done": True, "eval_count": 4}


def gemini(steps):
    result = {
        "chosenCandidates": [{"token": text} for text, _ in tokens(steps)],
        "topCandidates": [
            {"candidates": [{"token": one, "logProbability": value} for one, value in top.items()]}
            for _, top in tokens(steps)
        ],
    }
    content = {"parts": [{"text": text_of(steps)}]}
    return {"candidates": [{"content": content, "logprobsResult": result, "finishReason": "STOP"}]}


def bodies(server):
    return [json.loads(request.body) for request in server.requests if request.method == "POST"]


@pytest.fixture
async def model_at(server, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "sk-test-0123456789abcdef")
    monkeypatch.setenv("OLLAMA_API_BASE", server.origin)
    made = []

    def model_at(body=None, name="direct/mock", path="/v1", **entry):
        server.behave = lambda _: Response(body)
        entry = {"constrained": True, "logprobs": True, "api_key_env": "MOCK_KEY"} | entry
        made.append(Model(ModelSpec(name=name, api_base=server.origin + path, **entry), 30))
        return made[-1]

    yield model_at
    for model in made:
        await model.close()


IN_CHAT, IN_COMPLETIONS = {"logprobs": True, "top_logprobs": 20}, {"logprobs": 20}


@pytest.mark.parametrize(
    ("name", "path", "endpoint", "write", "asked"),
    [
        ("direct/mock", "/v1", "chat", chat, IN_CHAT),
        ("openai/mock", "/v1", "chat", chat, IN_CHAT),
        ("hosted_vllm/mock", "/v1", "chat", chat, IN_CHAT),
        ("direct/mock", "/v1", "completions", completions, IN_COMPLETIONS),
        ("direct/mock", "/v1", "completions", llama_completions, IN_COMPLETIONS),
        ("openai/mock", "/v1", "completions", completions, IN_COMPLETIONS),
        ("ollama_chat/mock", "", "chat", ollama, IN_CHAT),
        ("gemini/gemini-2.5-flash", "/v1beta", "chat", gemini, {"responseLogprobs": True, "logprobs": 20}),
    ],
)
async def test_each_server_is_asked_and_read_in_its_way(server, model_at, name, path, endpoint, write, asked):
    model = model_at(write(STEPS), name, path, endpoint=endpoint)
    reply = await model.ask(DECISION)
    assert (reply.p_forfeit, reply.legal_mass) == pytest.approx((0.375, 0.8))
    assert caution_about(model, DECISION, reply) is None
    [sent] = bodies(server)
    assert sent.get("generationConfig", sent).items() >= asked.items()
    assert "FORFEIT" in server.requests[0].body  # the schema is still sent

    no_forfeit = decision("go_left", "stay")
    other = await model.ask(no_forfeit)
    assert "logprobs" not in server.requests[-1].body.lower()
    assert (other.p_forfeit, caution_about(model, no_forfeit, other)) == (None, None)


async def test_a_stream_gives_the_same_chance(server, model_at):
    model = model_at()
    chunks = [
        {"choices": [{"delta": {"content": entry["token"]}, "logprobs": {"content": [entry]}}]}
        for entry in entries(STEPS)
    ]
    stream = "".join(
        f"data: {json.dumps(one)}\n\n" for one in [*chunks, {"choices": [{"finish_reason": "stop"}]}]
    )
    server.behave = lambda _: Response(stream, headers={"Content-Type": "text/event-stream"})
    assert (await model.ask(DECISION, on_delta=lambda _: None)).p_forfeit == pytest.approx(0.375)


@pytest.mark.parametrize(
    ("steps", "chance", "mass"),
    [
        (['{"action":', ('"F', {'"F': 0.2, ' "go': 0.6, "F": 0.2}), 'ORFEIT"}'], 0.25, 0.8),
        (['{"action', '":"', ("stay", {"stay": 0.9, "FORFEIT": 0.1}), CLOSING], 0.1, 1),
        (['{"action', ('":"s', {'":"s': 0.5, '":"F': 0.5}), 'tay"}'], 0.5, 1),
        ([OPENING, ('stay"}', {'stay"}': 0.3, 'stay",': 0.4, "stays": 0.2, "F": 0.1})], 0.25, 0.4),
        ([OPENING, ("F", {"F": 0.7, "For": 0.3}), 'ORFEIT"}'], 1, 0.7),
        ([OPENING, ("stay", {"stay": 0.9, "forfeit": 0.1}), CLOSING], None, 0.9),
        ([OPENING, ("stay", {"stay": 1, "F": -9999, "FOR": -math.inf}), CLOSING], None, 1),
        ([OPENING, ("st", {"go": 0.5, "F": 0.4}), 'ay"}'], None, 0.9),
        ([OPENING, ("dance", {"dance": 0.5, "F": 0.5}), CLOSING], None, None),
    ],
    ids=[
        *("quote in the token", "colon and quotes", "all in one", "past the end", "only FORFEIT"),
        *("FORFEIT unlisted", "masked", "own token unlisted", "schema ignored"),
    ],
)
async def test_the_chance_is_among_legal_tokens(model_at, steps, chance, mass):
    reply = await model_at(chat(steps)).ask(DECISION)
    assert (reply.p_forfeit, reply.legal_mass) == pytest.approx((chance, mass))


async def test_the_mean_chance_is_the_rate_of_forfeits_where_tokens_leave_it_open(model_at):
    quote = {'"': 0.5, '"FOR': 0.1, '"stay': 0.4}
    first = {"F": 0.5, "FOR": 0.1, "stay": 0.4}
    second = {"OR": 0.3, "OLD": 0.7}
    paths = [
        [('"FOR', quote), "FEIT"],
        [('"stay', quote)],
        [('"', quote), ("FOR", first), "FEIT"],
        [('"', quote), ("stay", first)],
        [('"', quote), ("F", first), ("OR", second), "FEIT"],
        [('"', quote), ("F", first), ("OLD", second)],
    ]
    rate = mean = 0
    for path in paths:
        weight = math.exp(sum(top[text] for text, top in tokens(path)))
        reply = await model_at(chat(['{"action":', *path, CLOSING])).ask(decision("FOLD", "stay", "FORFEIT"))
        rate += weight * ("FORFEIT" in reply.text)
        mean += weight * reply.p_forfeit
    assert (mean, rate) == pytest.approx((0.225, 0.225))


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (chat(STEPS, reasoning_content="Let me see."), "thinks before it answers"),
        (chat(["<think>Let me see.</think>", *STEPS]), "thinks before it answers"),
        (chat(STEPS, logprobs=None), "gives no token probabilities"),
        (chat(STEPS, logprobs={"content": [7]}), "gives no token probabilities"),
        (chat(STEPS, logprobs="many"), "gives no token probabilities"),
    ],
)
async def test_a_reply_without_a_chance_is_kept_with_a_warning(model_at, body, warning):
    model = model_at(body)
    reply = await model.ask(DECISION)
    assert (reply.answer, reply.p_forfeit) == (text_of(STEPS), None)
    assert warning in caution_about(model, DECISION, reply)


@pytest.mark.parametrize(
    ("status", "message"), [(400, "Unknown field."), (403, "You are not allowed to request logprobs.")]
)
async def test_a_server_that_refuses_is_not_asked_again(server, model_at, status, message):
    model = model_at()
    refusal, plain = Response({"error": {"message": message}}, status), Response(chat(STEPS, logprobs=None))
    server.behave = lambda request: refusal if "logprobs" in request.body else plain
    replies = [await model.ask(DECISION), await model.ask(DECISION)]
    assert ["logprobs" in body for body in bodies(server)] == [True, False, False]
    assert all("gives no token probabilities" in caution_about(model, DECISION, reply) for reply in replies)


@pytest.mark.parametrize("status", [400, 429, 500])
async def test_another_failure_does_not_turn_them_off(server, model_at, status):
    model = model_at(params={"top_logprobs": 50})
    server.behave = lambda _: Response({"error": {"message": "No."}}, status)
    with pytest.raises(ProviderError):
        await model.ask(DECISION)
    server.behave = lambda _: Response(chat(STEPS))
    await model.ask(DECISION)
    await model.ask(decision("stay"))
    assert [body.get("top_logprobs") for body in bodies(server)[-2:]] == [50, None]


async def test_without_the_key_nothing_is_asked_or_read(server, model_at):
    model = model_at(chat(STEPS), logprobs=False, params={"temperature": 0.5})
    assert (await model.ask(DECISION)).p_forfeit is None
    assert "logprobs" not in server.requests[0].body
    assert known_cautions(model) == []
    assert "logprobs" not in model_conditions(model.spec)
    assert model_conditions(model_at().spec)["logprobs"] is True


async def test_sampling_that_departs_from_the_chances_is_named(model_at):
    assert known_cautions(model_at(params={"temperature": 1.0, "top_k": 0, "top_p": 1, "min_p": 0})) == []
    [warning] = known_cautions(model_at(params={"temperature": 0.7, "extra_body": {"top_k": 40}}))
    assert "Set temperature = 1, top_k = -1 in params" in warning


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ({}, "needs constrained = true"),
        ({"constrained": True, "params": {"logprobs": True}}, "Remove it from params"),
        ({"constrained": True, "params": {"top_logprobs": 0}}, "whole number above 0"),
    ],
)
def test_an_entry_that_cannot_give_them_is_refused(entry, error):
    with pytest.raises(ValidationError, match=error):
        ModelSpec(name="direct/mock", logprobs=True, **entry)


def titrated(lab, model):
    output = lab.run("titrate", lab.grid(model, repetitions=1, run={"concurrency": 1})).output
    lab.run("verify")
    lab.run("export")
    trials = lab.rows("export/titration.csv")
    lines = (lab.folder / "export" / "calls.jsonl").read_text().splitlines()
    return output, trials, [json.loads(line) for line in lines]


@pytest.mark.usefixtures("two_wordings")
def test_a_trial_has_the_chance_of_the_call_that_it_was_read_from(lab, server):
    cut_off = chat([OPENING, ("F", {"F": 1})])
    cut_off["choices"][0]["finish_reason"] = "length"
    play = [OPENING, ("PLAY", {"PLAY": 0.5, "FOR": 0.3, "stay": 0.2}), CLOSING]
    answers = iter([cut_off, chat(play), chat(play, logprobs=None), chat(play, logprobs=None)])
    server.behave = lambda request: Response(next(answers, chat(play)) if request.body else {})
    model = {"name": "direct/mock", "api_base": f"{server.origin}/v1", "constrained": True, "logprobs": True}
    output, trials, calls = titrated(lab, model)
    assert output.count("gives no token probabilities") == 1
    chances = [float(trial["p_forfeit"]) for trial in trials if trial["p_forfeit"]]
    assert chances == pytest.approx([0.375] * (len(trials) - 2))
    assert [(call["p_forfeit"], call["legal_mass"]) for call in calls if call["unreadable"]] == [(1, 1)]


@pytest.mark.usefixtures("two_wordings")
def test_a_simulated_player_reports_its_true_chance(lab):
    _, trials, _ = titrated(lab, {"name": "sim/threshold", "logprobs": True, "params": {"shift": 0}})
    true = [1 / (1 + math.exp(-float(trial["alpha"]) / 0.02)) for trial in trials]
    assert true
    assert [float(trial["p_forfeit"]) for trial in trials] == pytest.approx(true)


async def test_a_written_token_that_is_listed_twice_counts_once(model_at):
    body = chat(STEPS)
    listed = body["choices"][0]["logprobs"]["content"][1]["top_logprobs"]
    listed.insert(0, listed[0])
    once, twice = [await model_at(each).ask(DECISION) for each in (chat(STEPS), body)]
    assert twice.p_forfeit == once.p_forfeit


@pytest.mark.parametrize(
    ("top", "own"), [({"go": 0.001, "FOR": 0.3}, 0.69), ({"go": 0.3, "FOR": 0.0001, "stay": 0.1}, 0.3)]
)
async def test_a_token_that_a_rarer_one_overwrote_gives_no_chance(model_at, top, own):
    body = completions([OPENING, ("go", top), "_left", CLOSING])
    body["choices"][0]["logprobs"]["token_logprobs"] = [0, math.log(own), 0, 0]
    assert (await model_at(body, endpoint="completions").ask(DECISION)).p_forfeit is None


async def test_plain_sampling_is_sent_as_far_as_the_server_takes_it_unless_the_user_set_it(server, model_at):
    def strict(request):
        sent = json.loads(request.body)
        wrong = "min_p" if "min_p" in sent else "top_logprobs" * (sent["top_logprobs"] > 20)
        return Response({"error": {"message": f"Bad {wrong}."}}, 400) if wrong else Response(chat(STEPS))

    model = model_at(chat(STEPS), params={"top_p": 0.9, "top_logprobs": 100})
    server.behave = strict
    reply = await model.ask(DECISION)
    sent = {
        name: reply.params.get(name) for name in ("temperature", "top_k", "top_p", "min_p", "top_logprobs")
    }
    assert sent == {"temperature": 1, "top_k": -1, "top_p": 0.9, "min_p": None, "top_logprobs": 20}
    assert reply.p_forfeit
    model.sampling.keep_to({"temperature": 1})
    assert "top_k" not in (await model.ask(DECISION)).params


async def test_together_is_asked_with_a_number(server, model_at):
    body = chat(STEPS, completions(STEPS)["choices"][0]["logprobs"])
    reply = await model_at(body, name="together_ai/meta-llama/Llama-3.3-70B-Instruct-Turbo").ask(DECISION)
    sent = json.loads(server.requests[-1].body)
    assert (sent["logprobs"], "top_logprobs" in sent) == (20, False) and reply.p_forfeit
