import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from sklearn.metrics import roc_auc_score

from tests.support.footage import Recorder
from xvad_engine import InputError, evaluate
from xvad_engine.evaluation.figures import auroc
from xvad_engine.evaluation.labels import label_videos

SCORES = {"01": [0.1, 0.9, 0.8, 0.95, 0.3], "02": [0.2, 0.86, 0.1, 0.1, 0.8]}  # from frame 1
FLAGS = {"01": [0, 0, 1, 1, 1, 0], "02": [0, 0, 0, 0, 0, 0]}  # from frame 0


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    for stem, scores in SCORES.items():
        rows = "".join(f"{n},{n / 10},{score},{score >= 0.85:d}\n" for n, score in enumerate(scores, 1))
        (tmp_path / "out" / f"{stem}.csv").write_text("frame,time,score,alarm\n" + rows)
    return tmp_path / "out"


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels").mkdir()
    return tmp_path / "labels"


def check(figures):
    assert figures["micro_auroc"] == pytest.approx(19.5 / 21)
    assert (figures["macro_auroc"], figures["tpr"], figures["fpr"]) == pytest.approx((1, 2 / 3, 1 / 7))
    assert figures["videos"]["02"] == {
        "auroc": None,
        "tpr": None,
        "fpr": 0.2,
        "frames": 5,
        "anomalous_frames": 0,
        "happenings": 0,
        "happenings_caught": 0,
        "false_alarms": 1,
        "false_alarms_per_hour": pytest.approx(3600 / 0.5),
    }


@given(st.lists(st.tuples(st.sampled_from([0, 0.25, 0.5, 0.9, 1]), st.booleans()), min_size=1))
def test_auroc_agrees_with_scikit_learn(frames):
    scores, flags = map(np.array, zip(*frames, strict=True))
    assert auroc(scores, flags) == (
        pytest.approx(roc_auc_score(flags, scores)) if len(set(flags)) == 2 else None
    )


@pytest.mark.parametrize(
    "table",
    [
        "video,start_frame,end_frame\n01,2,4\n",
        "video,start_frame,end_frame\n01,2.000e+00,4E0\n",
        "\ufeffVideo;Start Frame;END_FRAME\r\n\r\n01.mp4;2;3\r\n1;4,0;4\r\n;;\r\n",
        "Gate, labels\n\nnote\tend_frame\tvideo\tstart_frame\nbike\t4\tC:\\clips\\01.avi\t2\n\t\t02\t\n",
    ],
)
def test_span_tables(folder, labels, table):
    (labels / "labels.csv").write_bytes(table.encode())
    check(evaluate(folder, labels / "labels.csv"))


def test_ucsd_intervals_are_one_based(folder, labels):
    lines = ["TestVideoFile = {};", *(f"TestVideoFile{{end+1}}.gt_frame = [{r}];" for r in ("3:4, 5", ""))]
    (labels / "set.m").write_text("\n".join(lines))
    check(evaluate(folder, labels / "set.m"))


def test_avenue_masks(folder, labels):
    for stem, flags in FLAGS.items():
        masks = np.empty((1, 6), object)
        masks[0] = [np.eye(3, dtype=np.uint8) * flag for flag in flags]
        savemat(labels / f"{int(stem)}_label.mat", {"volLabel": masks})
    check(evaluate(folder, labels))


def test_arrays(folder, labels):
    for stem, flags in FLAGS.items():
        np.save(labels / f"{stem}.npy", np.array(flags) * 3)
    check(evaluate(folder, labels))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("01,2,6", "ends at frame 6, but its last frame is 5"),
        ("01,4,2", "line 2"),
        ("01,-1,2", "line 2"),
        ("01,1.5,2", "line 2"),
        ("01,0,1.000", "line 2"),
        ("01,2", "line 2"),
        ("elsewhere,1,2", "none of these labels fits"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*matches the labels")
def test_a_bad_row_is_never_guessed_at(folder, labels, row, message):
    (labels / "labels.csv").write_text(f"video,start_frame,end_frame\n{row}\n")
    with pytest.raises(InputError, match=rf"labels\.csv: .*{message}"):
        evaluate(folder, labels / "labels.csv")


@pytest.mark.parametrize("suffix", [".m", ".mat", ".npy", ".npz", ".csv", ".txt"])
@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00nonsense" * 40])
def test_damaged_labels_are_named(folder, labels, suffix, content):
    (labels / f"01{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=rf"01\{suffix}: "):
        evaluate(folder, labels / f"01{suffix}")


def test_labels_of_the_wrong_length_leave_the_other_videos_standing(folder, labels):
    np.save(labels / "01.npy", FLAGS["01"])
    np.save(labels / "02.npy", FLAGS["02"][1:])
    np.save(labels / "03.npy", FLAGS["02"])
    seen = Recorder()
    figures = evaluate(folder, labels, observer=seen)
    assert (list(figures["videos"]), figures["unmatched_labels"]) == (["01"], ["03"])
    assert "02.npy: it labels 5 frames, but 02 has 6. Use the labels made for" in seen.skipped[0]


def test_a_misspelt_name_does_not_make_its_video_normal(folder, labels):
    (labels / "labels.csv").write_text("video,start_frame,end_frame\n01,2,4\nO2,1,2\n")
    figures = evaluate(folder, labels, observer=Recorder())
    assert (figures["unlabelled_videos"], figures["unmatched_labels"]) == (["02"], ["O2"])


def test_labels_that_disagree_are_refused(folder, labels):
    np.save(labels / "01.npy", FLAGS["02"])
    (labels / "labels.csv").write_text("video,start_frame,end_frame\n01,2,4\n")
    with pytest.raises(InputError, match=r"disagrees with 01\.npy about 01"):
        evaluate(folder, labels)


def test_a_dropped_lead_and_fitted_frames_do_not_count(folder, labels):
    facts = {"01": {"black_lead": True}, "02": {"fitted_on": [[2, None]]}}
    (folder / "videos.json").write_text(json.dumps(facts))
    np.save(labels / "02.npy", FLAGS["02"])
    for flags in (FLAGS["01"], FLAGS["01"][1:]):  # with and without an entry for the dropped frame
        np.save(labels / "01.npy", flags)
        videos = evaluate(folder, labels)["videos"]
        assert (videos["01"]["frames"], videos["01"]["auroc"], videos["02"]["frames"]) == (4, 1, 1)


def test_the_released_label_files(shared):
    def flags(path, stem, count):
        (truth,) = label_videos(shared / path, {stem: ""}, Recorder()).by_video[stem]
        return np.flatnonzero(truth.per_frame(stem, np.arange(count), black_lead=False)).tolist()

    for path in ("ped2", "ped2/masks.npz"):
        assert flags(f"footage/{path}", "Test002", 180) == [*range(94, 180)]
    assert flags("footage/ped1/labels.csv", "Test029", 200) == [*range(15), *range(44, 113)]
    assert 0 < len(flags("footage/avenue", "21", 76)) < 76
    shanghai = np.load(shared / "formats" / "01_0015.npy")
    assert flags("formats/01_0015.npy", "01_0015", len(shanghai)) == np.flatnonzero(shanghai).tolist()
    ucf = "formats/Temporal_Anomaly_Annotation.txt"
    assert flags(ucf, "Arson011_x264", 1266) == [*range(149, 420), *range(679, 1266)]
    assert flags(ucf, "Normal_Videos_150_x264", 10) == []
