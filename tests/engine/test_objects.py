import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.support import yolo_world
from tests.support.footage import decode
from xvad_engine import InputError
from xvad_engine.devices import CPU
from xvad_engine.explain.figure import Figure
from xvad_engine.objects.choice import settle_labeller
from xvad_engine.objects.detr import Detr
from xvad_engine.objects.prompts import PAPER_PROMPTS, clean_prompts
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.objects.yolo_world import YoloWorld, embed, import_ultralytics
from xvad_engine.weights import DETR

# Records every attempt to reach the network or start a program, even one that the caller would swallow.
WATCHED = """
import json, sys
attempts = []
def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        attempts.append(event)
        raise OSError("refused by the test")
    if event in ("subprocess.Popen", "os.system") and "install" in str(args[:2]):
        attempts.append(str(args[:2]))
        raise OSError("refused by the test")
sys.addaudithook(watch)

import cv2, threading, torch, xvad_engine
threads = cv2.getNumThreads(), torch.get_num_threads()
found = xvad_engine.label(sys.argv[1], 76)
for thread in threading.enumerate()[1:]:
    thread.join(1)
same_threads = threads == (cv2.getNumThreads(), torch.get_num_threads())
print(json.dumps([found.labeller, sorted({d.label for d in found.detections}), attempts, same_threads]))
"""


@pytest.fixture(scope="module")
def yolo_files(tmp_path_factory):
    return yolo_world.write_models(tmp_path_factory.mktemp("yolo"))


@pytest.fixture
def yolo(yolo_files, monkeypatch):
    for variable, path in yolo_files.items():
        monkeypatch.setenv(variable, str(path))
    return yolo_files


def test_the_candidate_is_the_box_that_overlaps_the_cell_most():
    corner, half = Detection("dog", 0.99, (0, 0, 0.45, 0.45)), Detection("car", 0.3, (0.5, 0, 1, 1))
    apart, surer = Detection("bus", 1, (0, 0.7, 0.3, 1)), Detection("truck", 0.4, half.box)
    cell = (0.4, 0.4, 0.6, 0.6)
    assert Objects("x", (corner, half, apart)).candidate(cell) == half
    assert Objects("x", (half, surer)).candidate(cell) == surer
    assert Objects("x", (apart, Detection("touching", 1, (0.6, 0.4, 1, 1)))).candidate(cell) is None


def test_the_panel_draws_the_candidate_and_the_others_or_says_there_is_none(result):
    why = result.events[0].explanation
    inside, outside = (
        Detection("<dog>", 0.5, why.cell_box(why.top_cells[0])),
        Detection("kite", 0.9, (0, 0, 0.1, 0.1)),
    )
    panel = Figure(why, None, objects=Objects("A labeller", (outside, inside))).frame_panel()
    assert (panel.count('class="object"'), panel.count('class="object candidate"')) == (1, 1)
    assert "Candidate: <b>&lt;dog&gt; 0.50</b>" in panel
    assert "Model-labelled by A labeller" in panel
    assert (
        "No object was found in the top cell"
        in Figure(why, None, objects=Objects("x", (outside,))).frame_panel()
    )


def test_prompts():
    assert len(set(PAPER_PROMPTS)) == 31
    assert clean_prompts([" ", ""]) == PAPER_PROMPTS
    assert clean_prompts(["red  van", "", "red van ", "fox"]) == ("red van", "fox")
    with pytest.raises(InputError, match="too long"):
        clean_prompts(["x" * 101])


def test_detr_with_a_tensor_missing_is_refused(tmp_path, monkeypatch):
    for name in DETR.files:
        shutil.copy(DETR.require(download=True) / name, tmp_path)
    tensors = load_file(tmp_path / "model.safetensors")
    save_file(
        {k: v for k, v in tensors.items() if k != "class_labels_classifier.bias"},
        tmp_path / "model.safetensors",
    )
    monkeypatch.setenv("XVAD_DETR_WEIGHTS", str(tmp_path))
    with pytest.raises(InputError, match=r"DETR lacks tensor class_labels_classifier\.bias"):
        Detr(CPU)


def test_yolo_world_gives_what_ultralytics_own_way_of_setting_prompts_gives(yolo, street, monkeypatch):
    prompts, image = ("person", "red van", "fox"), decode(street.test, 1)[0]
    found = YoloWorld(CPU, prompts).detect(image)

    theirs = import_ultralytics().YOLOWorld(yolo["XVAD_YOLO_WORLD_WEIGHTS"])
    vectors = embed(yolo["XVAD_CLIP_WEIGHTS"], prompts)
    monkeypatch.setattr(theirs.model, "get_text_pe", lambda *_, **__: vectors[None])
    theirs.set_classes(list(prompts))
    (expected,) = theirs.predict(
        image[..., ::-1], conf=0.25, imgsz=640, device=torch.device("cpu"), verbose=False
    )
    rows = expected.summary(normalize=True)
    assert len({detection.label for detection in found}) > 1
    assert [detection.label for detection in found] == [row["name"] for row in rows]
    for detection, row in zip(found, rows, strict=True):
        assert [detection.confidence, *detection.box] == pytest.approx(
            [row["confidence"], *row["box"].values()], abs=1e-3
        )
    assert vectors.norm(dim=1).tolist() == pytest.approx([1] * 3)
    assert embed(yolo["XVAD_CLIP_WEIGHTS"], prompts[2:])[0].tolist() == pytest.approx(
        vectors[2].tolist(), abs=1e-5
    )


def test_yolo_world_makes_no_network_call_and_installs_nothing(yolo, street, tmp_path, monkeypatch):
    for variable in (
        "YOLO_OFFLINE",
        "YOLO_AUTOINSTALL",
        "YOLO_CONFIG_DIR",
        "OMP_NUM_THREADS",
        "PYTEST_CURRENT_TEST",
    ):
        monkeypatch.delenv(variable, raising=False)  # Ultralytics behaves better when it sees pytest
    monkeypatch.setenv("HOME", str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", WATCHED, street.test], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    labeller, labels, attempts, same_threads = json.loads(done.stdout)
    assert (labeller, attempts, same_threads) == ("YOLO-World (yolov8m-worldv2)", [], True)
    assert labels
    assert set(labels) <= set(PAPER_PROMPTS)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_without_its_weights_auto_is_detr_and_yolo_world_says_what_to_run(yolo, monkeypatch):
    monkeypatch.setenv("XVAD_CLIP_WEIGHTS", "/no/such/folder")
    assert settle_labeller("auto") == "detr"
    with pytest.raises(InputError, match="xvad models fetch yolo-world"):
        YoloWorld(CPU, PAPER_PROMPTS)
