import http.server
import threading

import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image
from safetensors.numpy import load_file

from sadc_platform.engine.detectors.model_file import WeightsId
from sadc_platform.engine.detectors.neural import weights
from sadc_platform.engine.detectors.neural.backbones import EMBEDDING_WIDTHS, embedder, preprocess
from sadc_platform.engine.detectors.neural.runtime import keras
from sadc_platform.engine.errors import BadInputError

MILITARY_UNIFORM = 652


@pytest.fixture(scope="module")
def portrait():
    """matplotlib's sample photograph, of an admiral in uniform."""
    return np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)).resize((256, 256)))[None]


@pytest.mark.parametrize(("kind", "last_layer"), [("densenet121", "classifier"), ("resnet50", "fc")])
def test_real_weights_and_our_preprocessing_recognise_a_photograph(portrait, kind, last_layer):
    found = weights.find_weights(kind)
    tensors = load_file(found.path)
    classes = embedder(found)(portrait) @ tensors[f"{last_layer}.weight"].T + tensors[f"{last_layer}.bias"]
    assert MILITARY_UNIFORM in np.argsort(-classes[0])[:3]


@pytest.mark.parametrize(("kind", "application"), [("vgg19", "VGG19"), ("efficientnetb7", "EfficientNetB7")])
def test_the_other_two_load_the_file_that_they_are_given(portrait, kind, application, tmp_path, monkeypatch):
    """Structural only: the weights here are random, because the build machines cannot fetch the real ones."""
    network = getattr(keras.applications, application)(include_top=False, weights=None, input_shape=(256, 256, 3))
    (tmp_path / kind).mkdir()
    network.save(tmp_path / kind / weights.KERAS_FILES[kind][0].rpartition("/")[2])
    monkeypatch.setenv("SADC_WEIGHTS_DIR", str(tmp_path))
    embedding = embedder(weights.find_weights(kind))(portrait)
    module = keras.applications.vgg19 if kind == "vgg19" else keras.applications.efficientnet
    expected = np.asarray(network(module.preprocess_input(portrait.astype(np.float32)))).mean(axis=(1, 2))
    assert embedding.shape == (1, EMBEDDING_WIDTHS[kind])
    np.testing.assert_allclose(embedding, expected, atol=1e-3 * np.abs(expected).max())
    assert not np.allclose(
        preprocess(kind, portrait.astype(np.float32)), preprocess("resnet50", portrait.astype(np.float32))
    )


def test_a_failed_download_says_how_to_supply_the_weights(monkeypatch, tmp_path):
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as refusing:
        threading.Thread(target=refusing.handle_request).start()
        monkeypatch.setitem(weights.KERAS_FILES, "vgg19", (f"http://127.0.0.1:{refusing.server_port}/vgg.h5", "0" * 32))
        monkeypatch.setenv("KERAS_HOME", str(tmp_path))
        with pytest.raises(BadInputError, match=r"VGG19 could not be downloaded.*Fetch vgg\.h5.*SADC_WEIGHTS_DIR"):
            weights.find_weights("vgg19")


def test_a_folder_is_used_before_the_hub_and_must_hold_the_right_weights(monkeypatch, tmp_path):
    real, other = weights.find_weights("resnet50"), weights.find_weights("densenet121")
    monkeypatch.setenv("SADC_WEIGHTS_DIR", str(tmp_path))
    (tmp_path / "resnet50").mkdir()
    with pytest.raises(BadInputError, match=r"without model\.safetensors"):
        weights.find_weights("resnet50")
    (tmp_path / "resnet50").rmdir()
    (tmp_path / "resnet50").symlink_to(real.path.parent)
    assert weights.find_weights("resnet50", real.id).path.is_relative_to(tmp_path)
    with pytest.raises(BadInputError, match="trained on other ResNet-50 weights"):
        weights.find_weights("resnet50", WeightsId(other.id.sha256))


def test_a_file_that_holds_no_weights_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("SADC_WEIGHTS_DIR", str(tmp_path))
    (tmp_path / "resnet50").mkdir()
    for name in ("model.safetensors", "config.json"):
        (tmp_path / "resnet50" / name).write_text("<html>Sign in</html>")
    with pytest.raises(BadInputError, match="holds no ResNet-50 weights"):
        embedder(weights.find_weights("resnet50"))
