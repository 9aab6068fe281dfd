"""One truth, written in each of the ways that people and data sets do."""

import io
import shutil
from datetime import datetime, time, timedelta

import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from openpyxl import Workbook

from tests.support.commands import xvad
from tests.support.footage import Recorder
from xvad_engine import InputError
from xvad_engine.evaluation import cells
from xvad_engine.evaluation.figures import flags_of, spans_of
from xvad_engine.evaluation.labels import label_videos
from xvad_engine.evaluation.truth import Truth, agreed

TIMES = np.arange(2000) / 25
TRUTH = {"Café 1": [(50, 112), (1550, 1600)], "gate": []}  # 2 to 4.48 s, and 62 to 64 s


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def understood(path, times=TIMES, videos=TRUTH, seen=None):
    known = label_videos(path, dict.fromkeys(videos, ""), seen or Recorder())
    return {video: spans_of(agreed(truths, video, times, False)) for video, truths in known.by_video.items()}


def written(folder, content, name="labels.csv"):
    name = "labels.xlsx" if content[:2] == b"PK" else name
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


FRAMES = "video,start_frame,end_frame\nCafé 1,50,112\nCafé 1,1550,1600\n"
TABLES = {
    "frames": FRAMES,
    "a byte-order mark": FRAMES.encode("utf-8-sig"),
    "Windows' own encoding": FRAMES.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": FRAMES.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": FRAMES.replace("\n", "\r"),
    "a title and empty rows": "Gate; labels, 2027\n\n,,\n" + FRAMES.replace("\n", "\n,,\n\n"),
    "a line for Excel": "sep=;\n" + FRAMES.replace(",", ";"),
    "other case, order and words": "Note,LAST FRAME,File Name,firstFrame\nx,112,CAFÉ 1,50\n"
    ",1600,café 1,1550\n",
    "names with extensions": FRAMES.replace("é 1,50", "e\u0301 1.MP4,50").replace(
        "Café 1,1", "D:\\clips\\Café 1.avi,1"
    ),
    "thousands": 'video;start_frame;end_frame\nCafé 1;50,0;112.00\nCafé 1;1.550;"1 600"\n',
    "full-width digits": FRAMES.replace("112", "１１２"),
    "seconds": "video,start_seconds,end_seconds\nCafé 1,2,4.48\nCafé 1,62.0,64\n",
    "three decimals": "video,start_time,end_time\nCafé 1,2.000,4.480\nCafé 1,62.000,64.000\n",
    "decimal commas": "Video;Start (s);End (s)\nCafé 1;2,0;4,48\nCafé 1;62;64,0\n",
    "quoted decimal commas": 'video,start_sec,end_sec\nCafé 1,2,"4,48"\nCafé 1,62,64\n',
    "units in the cells": "clip,from,to\nCafé 1,2 s,4.48s\nCafé 1,62 sec,64 seconds\n",
    "milliseconds": "video,start_ms,end_ms\nCafé 1,2000,4480\nCafé 1,62000,64000\n",
    "h:mm:ss": "video;start;end\nCafé 1;0:00:02;00:00:04,48\nCafé 1;0:01:02;0:01:04.000\n",
    "m:ss": "video,Start (mm:ss),End (mm:ss)\nCafé 1,0:02,00:04.49\nCafé 1,1:02,01:04\n",
    "frames and times": "video,start_time,end_time,start_frame,end_frame\n"
    "Café 1,2,4.5,50,112\nCafé 1,62,64,1550,1600\n",
    "normal rows": "video,start_frame,end_frame,label\nCafé 1,0,49,0\nCafé 1,50,112,1\n"
    "Café 1,1550,1600,bike\ngate,0,99,Normal\n",
    "pandas' floats": ",video,start_frame,end_frame,label\n0,Café 1,0.0,49.0,0.0\n1,Café 1,50.0,112.0,1.0\n"
    "2,Café 1,1550.0,1600.0,1.0\n3,gate,,,\n4,gate,-1.0,-1.0,\n",
    "pandas' durations": "video,start,end\nCafé 1,0 days 00:00:02,0 days 00:00:04.480000\n"
    "Café 1,0 days 00:01:02,0 days 00:01:04\n",
    "missing values": FRAMES + "gate,NA,NA\ngate,nan,nan\ngate,<NA>,<NA>\ngate,#N/A,#N/A\ngate,-,-\n",
    "rows for no happening": FRAMES + "gate,,\ngate,-1,-1\n# checked twice\n",
    "Excel": workbook(
        [
            ["Labels"],
            [],
            ["Video", "Start frame", "End frame"],
            ["Café 1", 50, 112.0],
            ["Café 1", "1550", 1600],
        ]
    ),
    "Excel's times, on two sheets": workbook(
        [["Read me"]],
        [["video", "start", "end"], ["Café 1", time(0, 0, 2), timedelta(seconds=4.48)]],
        [["video", "start_time", "end_time"], ["Café 1", 62.001, time(0, 1, 4)]],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_table_says_the_same(tmp_path, name):
    assert understood(written(tmp_path, TABLES[name])) == TRUTH


@pytest.mark.parametrize(
    ("column", "normal", "anomalous"),
    [
        ("label", "0.0", "1.0"),
        ("label", "0,00", "2"),
        ("label", "-0.0", "bike"),
        ("label", "0.000000000000000000e+00", "1.000000000000000000e+00"),
        ("label", "０", "１"),
        ("Anomaly?", "N", "Y"),
        ("is_anomaly", "False", "True"),
        ("anomaly", "FAUX", "VRAI"),
        ("anomaly_label", "0", "1"),
        ("ground_truth", "0", "1"),
        ("is_normal", "1.0", "0.0"),
        ("normal", "TRUE", "FALSE"),
        ("verdict", "False alarm", "confirmed"),
        ("verdict", "dismissed", ""),
        ("class", "not_anomalous", "0"),
    ],
)
def test_a_row_can_say_in_many_ways_that_it_is_normal(tmp_path, column, normal, anomalous):
    table = f"video;start_frame;end_frame;{column}\ngate;1;2;{normal}\ngate;5;6;{anomalous}\n"
    assert understood(written(tmp_path, table))["gate"] == [(5, 6)]


def test_a_videos_number_may_have_become_a_float(tmp_path):
    table = "video,start_frame,end_frame\n1.0,1.0,2.0\n,,\n"
    assert understood(written(tmp_path, table), videos=["01", "10"]) == {"01": [(1, 2)], "10": []}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("video,start,end\ngate,50,60", "“50” in line 2 could be a frame or a number of seconds"),
        ("video,start_s,end_s\ngate,2,5,4,5", "line 2 has more cells than the header"),
        ("video,start_s,end_s\ngate,2,\n", "line 2 has “” for a time"),
        ("video,start_s,end_s\ngate,9,2\n", "line 2 ends, at 2, before it starts"),
        ("video,start_s,end_s\ngate,2,3\n,4,5", "line 3 names no video"),
        ("video,start,end\ngate,14:02:00,14:03:00", "the video ends at 1:20.0"),
        ("video,start,end\ngate,12:00:02 AM,12:00:04 AM", "“12:00:02 AM” for a time"),
        ("video,start,end\ngate,00:00:02:10,00:00:04:00", "for a time"),
        ("video,start_frame,end_frame\ngate,0:02,0:04", "“0:02” for a frame"),
        ("video,start_frame,end_frame,start_frame_2,end_frame_2\ngate,1,2,3,4", "more than one column"),
        ("video,start_frame (1-based),end_frame (1-based)\ngate,1,2", "no row names the columns"),
        ("video,start (h:mm),end (h:mm)\ngate,0:01,0:02", "no row names the columns"),
        ("start_frame,end_frame\n1,2", "no column says which video"),
        (
            workbook([["video", "start", "end"], ["gate", datetime(2027, 1, 2, 3), 4]]),
            "row 2 of “Sheet1” has “2027",
        ),
        ("video,start_frame,end_frame\n", "the table has no rows"),
        (b"PK and then nothing", "not a workbook"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_unclear_is_refused_with_its_place(tmp_path, table, message):
    with pytest.raises(InputError, match=rf"^labels\.\w+: .*{message}"):
        understood(written(tmp_path, table))


def test_a_separator_that_could_mean_thousands_is_refused_only_where_it_could(tmp_path):
    table, long = "video;start_s;end_s\ngate;1,200;1,400\n", np.arange(40_000) / 25
    assert understood(written(tmp_path, table))["gate"] == [(30, 35)]
    with pytest.raises(InputError, match="“1,400” in line 2 could be seconds with a fraction, or thousands"):
        understood(written(tmp_path, table), long)
    assert understood(written(tmp_path, table + "gate;2,4;3\n"), long)["gate"] == [(30, 35), (60, 75)]


def test_a_cell_with_both_marks_settles_which_means_thousands(tmp_path):
    table = written(tmp_path, "video;start_s;end_s\ngate;1.262,2;1.264\n")
    assert understood(table, np.arange(40_000) / 25)["gate"] == [(31_555, 31_600)]


def test_a_few_cyrillic_letters_in_utf_8_are_read_as_such(tmp_path):
    table = "video,start_time,end_time\nЛода Позоно,00:00:02,00:00:04\ngate,00:01:02,00:01:04\n"
    assert understood(written(tmp_path, table), videos=["Лода Позоно", "gate"])["Лода Позоно"] == [(50, 100)]


def test_a_round_thousand_is_read_as_the_tables_other_numbers_are(tmp_path):
    assert understood(written(tmp_path, "video;start_frame;end_frame\ngate;1.000;1.250"))["gate"] == [
        (1000, 1250)
    ]


def test_a_table_may_be_named_after_its_video(tmp_path):
    assert understood(written(tmp_path, "start_frame,end_frame\n3,4\n", "Gate_labels.csv"))["gate"] == [
        (3, 4)
    ]


def test_names_that_fit_no_one_video_are_reported(tmp_path):
    table, seen = (
        "video,start_frame,end_frame\na/gate.mp4,1,2\nb/gate.mp4,5,6\nCafe,1,2\nCafé 1,3,4\n",
        Recorder(),
    )
    assert understood(written(tmp_path, table), seen=seen) == {"Café 1": [(3, 4)]}
    assert "matches the labels for a/gate.mp4, b/gate.mp4, Cafe." in seen.notes[0]
    assert "there are no labels for gate" in seen.notes[1]


def test_a_table_that_cannot_be_read_leaves_its_videos_unlabelled_not_normal(tmp_path):
    written(tmp_path, FRAMES, "a.csv"), written(tmp_path, "video,start,end\ngate,1,2\n", "b.csv")
    assert list(understood(tmp_path, seen=(seen := Recorder()))) == ["Café 1"]
    assert seen.skipped[0].startswith("b.csv: ")


def test_ucsd_as_downloaded_in_a_folder_or_a_zip(tmp_path):
    test, times, videos = tmp_path / "UCSDped2" / "Test", np.arange(12), ["Test001", "Test002"]
    for name, lit in {"Test001": range(12), "Test001_gt": (8, 9, 10), "Test002_gt": (1,)}.items():
        (test / name).mkdir(parents=True)
        (test / name / ".DS_Store").write_bytes(b"\0")
        for frame in range(12):
            cv2.imwrite(
                str(test / name / f"{frame + 1}.bmp"), np.eye(8, dtype=np.uint8) * 255 * (frame in lit)
            )
    (test.parent / "README.txt").write_text("Each clip has 200 frames, from 1 to 200.")
    (test / "evaluate.m").write_text("disp('done')")
    masks = {"Test001": [(8, 10)], "Test002": [(1, 1)]}
    assert understood(test.parent, times, videos) == masks
    assert understood(test / "Test002_gt", times, videos) == {"Test002": [(1, 1)]}
    shutil.make_archive(tmp_path / "set", "zip", tmp_path, "UCSDped2")
    assert understood(tmp_path / "set.zip", times, videos) == masks

    (test / "UCSDped2.m").write_text("TestVideoFile{end+1}.gt_frame = [8:11];")
    assert understood(test, times, videos, seen := Recorder()) == masks | {"Test001": [(7, 10)]}
    assert "the masks of Test001 are not used" in seen.notes[0]


@pytest.mark.parametrize(
    ("array", "cause"), [(np.linspace(0, 1, 2000), "fractions"), (np.eye(2000, 2), "shape")]
)
def test_arrays_that_are_not_flags_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "gate.npy", array)
    with pytest.raises(InputError, match=cause):
        understood(tmp_path / "gate.npy")


def test_the_command_line_previews_labels(tmp_path):
    (tmp_path / "out").mkdir()
    rows = "".join(f"{frame},{TIMES[frame]},0,0\n" for frame in range(1, 2000))
    (tmp_path / "out" / "Café 1.csv").write_text("frame,time,score,alarm\n" + rows)
    shown = xvad(
        "evaluate",
        tmp_path / "out",
        "--labels",
        written(tmp_path, TABLES["h:mm:ss"]),
        "--preview",
        check=True,
    )
    assert shown.stdout.splitlines() == [
        "Café 1",
        "  .###" + "." * 42 + "##" + "." * 12 + " 1:20.0",
        "  0:02.0–0:04.5 (frames 50–112), 1:02.0–1:04.0 (frames 1550–1600)",
    ]


STEPS = st.lists(st.sampled_from([1 / 30, 1 / 30, 1 / 25, 0.1, 90]), min_size=3, max_size=60)
WRITERS = {
    "frame": lambda frame, seconds: str(frame),
    "seconds": lambda frame, seconds: f"{seconds:.2f}",
    "ms": lambda frame, seconds: f"{1000 * seconds:.0f}",
    "time": lambda frame, seconds: str(timedelta(seconds=seconds)),
}


@given(STEPS, st.data(), st.sampled_from([*WRITERS]), st.sampled_from([";", "\t", ","]), st.booleans())
def test_any_spans_come_back_from_any_table(tmp_path_factory, steps, data, unit, delimiter, commas):
    times = np.cumsum([0, *steps])
    flags = np.array(data.draw(st.lists(st.booleans(), min_size=len(times), max_size=len(times))))
    rows = [("video", f"start_{unit}", f"end_{unit}"), ("gate", "", "")]
    for span in data.draw(st.permutations(spans_of(flags))):
        ends = (WRITERS[unit](frame, times[frame]) for frame in span)
        rows.append(("gate", *(f'"{end.replace(".", ",")}"' if commas else end for end in ends)))
    path = written(tmp_path_factory.mktemp("t"), "\n".join(map(delimiter.join, rows)))
    assert understood(path, times, ["gate"]) == {"gate": spans_of(flags)}


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 1999), st.integers(0, 99)), max_size=2), min_size=2, max_size=2
    )
)
def test_any_spans_come_back_from_the_data_sets_formats(tmp_path_factory, drawn):
    folder = tmp_path_factory.mktemp("t")
    spans = {name: [(a, min(a + n, 1999)) for a, n in own] for name, own in zip("ab", drawn, strict=True)}
    flags = {name: flags_of(own, 2000) for name, own in spans.items()}
    ucf = (
        f"{name}.mp4  Arson  " + "  ".join([*(f"{a + 1}  {b + 1}" for a, b in own), "-1  -1  "])
        for name, own in spans.items()
    )
    ucsd = (
        f"T{{end+1}}.gt_frame = [{', '.join(f'{a + 1}:{b + 1}' for a, b in own)}];" for own in spans.values()
    )
    np.savez(folder / "l.npz", **flags)
    for path in (
        written(folder, "\r\n".join(ucf), "l.txt"),
        written(folder, "\n".join(ucsd), "l.m"),
        folder / "l.npz",
    ):
        assert understood(path, videos="ab") == {name: spans_of(own) for name, own in flags.items()}


@given(st.text("0123456789.,:-e '", max_size=9))
def test_a_cell_is_read_as_python_would_or_is_grouped_or_is_refused(cell):
    frame, amount = cells.frame_number(cell), cells.amount(cell)
    digits = "".join(filter(str.isdecimal, cell))
    for value in (frame, amount):
        if value is not None and sum(map(cell.count, ".,' ")) < 2 and not set(cell) & set("' "):
            assert value in (float(cell.replace(",", ".")), int(digits))
    assert (frame, amount) == (None, None) or (":" not in cell and cell[0] != "-")


@given(STEPS, st.floats(0, 1), st.floats(0, 1))
def test_a_span_of_time_holds_the_frames_within_it_and_at_most_one_more_each_side(steps, one, other):
    times = np.cumsum([0, *steps])
    start, end = sorted([one * times[-1], other * times[-1]])
    within = (times >= start) & (times <= end)
    assume(within.any())
    flags = Truth("t", seconds=((start, end),)).per_frame("v", times, black_lead=False)
    assert flags[within].all()
    assert (flags & (times < start)).sum() <= 1
    assert (flags & (times > end)).sum() <= 1


def test_a_span_in_a_gap_is_refused():
    with pytest.raises(InputError, match="lies in a gap"):
        Truth("t", seconds=((5, 9),)).per_frame("v", np.array([0, 0.1, 0.2, 60, 60.1]), black_lead=False)
