"""The routes and the batcher, on a real model whose calls can be watched and held up."""

import asyncio
import threading
from dataclasses import replace

import httpx
import pytest
from support.library import train_model, write_splits

from textmill.errors import UserError
from textmill.serving import protocol
from textmill.serving.app import create_app
from textmill.serving.served import Loaded, Served

JSON = {"content-type": "application/json"}


class Watched:
    def __init__(self, predictor):
        self.predictor, self.batches, self.free = predictor, [], threading.Event()
        self.free.set()

    def predict(self, texts):
        self.batches.append(texts)
        assert self.free.wait(30)
        if "Crash." in texts:
            raise RuntimeError("a secret")
        if "Refuse." in texts:
            raise UserError("This text cannot be read.")
        return self.predictor.predict(texts)


@pytest.fixture(scope="module")
def lead(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lead")
    splits = write_splits(folder / "splits", [("The cat sat down. It slept.", "The cat sat.")])
    model, _ = train_model(folder, "lead", "summarize", splits, decode={"sentences": 1})
    return Loaded.open(model.path, {})


@pytest.fixture
def watched(lead):
    return Watched(lead.model.predictor)


@pytest.fixture
def served(lead, watched):
    return Served(replace(lead, model=replace(lead.model, predictor=watched)))


@pytest.fixture
def client(served):
    transport = httpx.ASGITransport(create_app(served, ["localhost"]))
    return httpx.AsyncClient(transport=transport, base_url="http://localhost")


def while_busy(client, watched, questions, meanwhile=lambda: None):
    """The answers to one request that keeps the model busy, and to those that arrive meanwhile."""

    async def ask():
        watched.free.clear()
        asked = []
        for texts in [["First of all."], *questions]:
            asked.append(asyncio.create_task(client.post("/predict", json={"texts": texts})))
            for _ in range(50):  # turns of the loop, in which the request reaches the batcher
                await asyncio.sleep(0)
        meanwhile()
        watched.free.set()
        return await asyncio.gather(*asked)

    return asyncio.run(ask())


def test_outputs_line_up_with_texts(client):
    texts = ["The dog ran home. It ate.", "", "?!", "Die Tür ist groß. Ja."]
    answer = asyncio.run(client.post("/predict", json={"texts": texts})).json()
    assert answer["outputs"] == ["The dog ran home.", "", "?!", "Die Tür ist groß."]
    version = asyncio.run(client.get("/version")).json()
    assert (version["kind"], version["digest"]) == ("lead", answer["digest"])
    assert asyncio.run(client.get("/health")).json() == {"status": "ok", "problem": None}


def test_waiting_requests_share_a_batch_and_get_their_own_outputs(client, watched):
    questions = [[f"Request {n} has text {k}." for k in range(n % 3)] for n in range(30)]
    answers = while_busy(client, watched, questions)
    assert [answer.json()["outputs"] for answer in answers[1:]] == questions
    assert list(map(len, watched.batches)) == [1, 30]


def test_a_bad_text_fails_only_its_own_request(client, watched):
    texts = ["One is fine.", "Crash.", "Two is fine.", "Refuse.", "Three is fine."]
    answers = while_busy(client, watched, [[text] for text in texts])[1:]
    assert [answer.status_code for answer in answers] == [200, 500, 200, 422, 200]
    assert [answer.json()["outputs"][0] for answer in answers[::2]] == texts[::2]
    assert "secret" not in answers[1].text
    assert answers[3].json() == {"detail": "This text cannot be read."}


def test_each_answer_names_the_model_that_wrote_it(client, watched, served, lead):
    longer = Loaded.open(lead.model.folder.path, {"sentences": 2})

    def promote():
        served.current = longer

    old, new = while_busy(client, watched, [["The cat sat down. The dog ran off."]], promote)
    assert old.json()["digest"] == lead.version.digest != longer.version.digest
    assert new.json()["digest"] == longer.version.digest
    assert "dog" in new.json()["outputs"][0]


def test_a_full_queue_refuses_and_then_empties(client, watched):
    full = protocol.MOST_WAITING_TEXTS // protocol.MOST_TEXTS
    texts = [f"Text {number}." for number in range(protocol.MOST_TEXTS)]
    answers = while_busy(client, watched, [texts] * full)
    assert [answer.status_code for answer in answers] == [200] * full + [429]
    assert max(map(len, watched.batches)) == protocol.MOST_TEXTS
    assert asyncio.run(client.post("/predict", json={"texts": texts})).status_code == 200


@pytest.mark.parametrize(
    ("request_", "status", "says"),
    [
        ({"json": {"text": "a"}}, 422, 'Send {"texts"'),
        ({"json": {"texts": "a"}}, 422, "texts: Input should be a valid array"),
        ({"json": {"texts": ["a", None]}}, 422, "texts.1: Input should be a valid string"),
        ({"json": {"texts": ["a"] * 257}}, 422, "at most 256"),
        ({"json": {"texts": ["a" * 100_001]}}, 422, "texts.0: String should have at most"),
        ({"json": {"texts": [], "k" * 9000: 1}}, 422, "Extra inputs"),
        ({"content": b"", "headers": JSON}, 422, "Invalid JSON"),
        ({"content": b"[" * 100_000, "headers": JSON}, 422, "Invalid JSON"),
        ({"content": b'{"texts": ["\xff"]}', "headers": JSON}, 422, "Invalid JSON"),
        ({"content": rb'{"texts": ["\ud800"]}', "headers": JSON}, 422, "Invalid JSON"),
        ({"content": b" " * (2**21 + 1), "headers": JSON}, 413, "over 2,097,152 bytes"),
        ({"data": {"texts": "a"}}, 415, "Content-Type: application/json"),
    ],
)
def test_a_bad_request_is_refused_with_a_short_message(client, watched, request_, status, says):
    answer = asyncio.run(client.post("/predict", **request_))
    assert answer.status_code == status
    assert says in answer.json()["detail"]
    assert len(answer.content) < 400
    assert not watched.batches


def test_a_body_of_no_stated_length_is_not_read_past_the_limit(client):
    sent = []

    async def pieces():
        for _ in range(10):
            sent.append(2**20)
            yield b" " * 2**20

    assert asyncio.run(client.post("/predict", content=pieces(), headers=JSON)).status_code == 413
    assert len(sent) == 3
