import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub.constants
import numpy as np
import open_clip
import pytest
import torch
from PIL import Image

from partlens.errors import Cancelled, ModelError
from partlens.files import locked
from partlens.models.clip import Tails, clip_configs, load_clip
from partlens.models.weights import fetch_weights, stored_weights
from partlens.models.words import is_cut, words_of
from partlens.progress import silent
from partlens.upkeep.pretrained import Pretrained

NAME = "ViT-B-32-quickgelu/openai"
WEIGHTS = bytes(25 << 20)


def assert_alike(features, expected):
    """To within bfloat16's rounding."""
    features, expected = np.asarray(features, np.float32), np.asarray(expected, np.float32)
    assert (np.linalg.norm(features - expected, axis=-1) < 0.04 * np.linalg.norm(expected, axis=-1)).all()


@torch.no_grad()
def test_features_equal_those_of_stock_open_clip():
    clip = load_clip(NAME)
    stock, _, preprocess = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", pretrained="openai")
    texts = ["stool", "a tall chair with five bars, and no arms!", "very " * 100 + "long"]
    tokens = clip.encode_texts(texts)
    assert [len(each) for each in tokens] == [2, 12, 76]
    assert [is_cut(text) for text in texts] == [False, False, True]
    expected = stock.eval().encode_text(open_clip.tokenize(texts))
    assert_alike([each[-1] for each in tokens], expected)
    np.testing.assert_allclose([each[-1] for each in clip.encode_texts(texts, exact=True)], expected, atol=5e-3)

    image = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    patches = clip.encode_images(image[None])
    assert patches.shape == (1, 50, 512)
    assert_alike(patches[:, 0], stock.encode_image(preprocess(Image.fromarray(image))[None]))

    tails = Tails(stock, 2)
    [early] = clip.encode_texts(texts[1:2], leave=2)
    assert_alike(tails.texts(torch.tensor(early[None]).float())[0, 1:], tokens[1])
    assert_alike(tails.images(torch.tensor(clip.encode_images(image[None], leave=2)).float())[0], patches[0])


def test_words_know_their_tokens():
    words = words_of("Crisscrossed ARMRESTS, café")
    assert [word.text for word in words] == ["crisscrossed", "armrests", ",", "café"]
    assert [word.tokens.start for word in words[1:]] == [word.tokens.stop for word in words[:-1]]
    assert words[-1].tokens.stop + 1 == len(load_clip(NAME).encode_texts(["Crisscrossed ARMRESTS, café"])[0])


def test_the_activation_follows_the_weights_whatever_the_name_says():
    assert clip_configs("ViT-B-16/openai")[0]["quick_gelu"]
    assert not clip_configs("ViT-B-32/laion2b_s34b_b79k")[0]["quick_gelu"]


@pytest.mark.parametrize("name", ["ViT-B-32", "ViT-B-32/nobody", "RN50/openai", "ViT-B-16-SigLIP/webli"])
def test_a_model_that_cannot_be_used_is_refused_rather_than_left_random(name):
    with pytest.raises(ModelError, match=name):
        load_clip(name)


@pytest.fixture
def local_hub(tmp_path, monkeypatch):
    hub = SimpleNamespace(bytes_sent=None)  # before the connection drops

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(WEIGHTS).hexdigest())
            self.send_header("Content-Length", str(len(WEIGHTS)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(WEIGHTS[: hub.bytes_sent])

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        yield hub
        server.shutdown()


def test_a_download_reports_progress_can_be_cancelled_and_then_works_offline(local_hub, monkeypatch):
    def cancel(update):
        if update.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch_weights("some/model", "weights", "CLIP", cancel)
    updates = []
    path = fetch_weights("some/model", "weights", "CLIP", updates.append)
    assert path.read_bytes() == WEIGHTS
    assert (updates[-1].done, updates[-1].total) == (25, 25)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert fetch_weights("some/model", "weights", "CLIP", silent) == path
    with pytest.raises(ModelError, match=r"CLIP is needed.*Viewing and editing work"):
        fetch_weights("other/model", "weights", "CLIP", silent)


def test_a_download_that_breaks_off_or_is_damaged_is_never_used_and_fetching_mends_it(local_hub, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the client's own tries
    model, blobs = Pretrained("CLIP", "search", "some/model", ("weights",)), tmp_path / "models--some--model" / "blobs"
    local_hub.bytes_sent = 1000
    with pytest.raises(ModelError, match="Check the connection"):
        model.fetch(silent)
    assert (model.state(), list(blobs.iterdir())) == ("missing", [])

    local_hub.bytes_sent = None
    killed, running = (blobs / f"{name}.1234abcd.incomplete" for name in ("killed", "running"))
    killed.touch()
    running.touch()
    with locked(tmp_path / ".locks" / "models--some--model" / "running.lock"):
        model.fetch(silent)
    assert (model.state(), killed.exists(), running.exists()) == ("stored", False, True)

    with stored_weights("some/model", "weights").open("r+b") as file:
        file.write(b"damage")
    assert model.state() == "damaged"
    model.fetch(silent)
    assert stored_weights("some/model", "weights").read_bytes() == WEIGHTS
