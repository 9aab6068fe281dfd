"""Videos whose names are as long as a file system allows, or longer."""

import re
import zipfile
from urllib.parse import unquote

import xvad_engine
from tests.support.footage import RUNNING, Recorder, decode, encode
from xvad_engine.results.batch import Batch
from xvad_engine.video.find import find_footage


def test_each_has_its_scores_its_page_and_its_labels(reference, street, tmp_path):
    clip = encode(tmp_path / "clip.ts", decode(street.test, RUNNING + 10)[RUNNING - 10 :]).read_bytes()
    names = [
        "a" * 251 + ".mp4",
        "門" * 84 + ".ts",  # 255 bytes
        "one/" + "b" * 251 + ".mp4",
        "two/" + "b" * 251 + ".mp4",
        "c" * 300 + "1.mp4",  # only a zip can hold these
        "c" * 300 + "2.mp4",
    ]
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as packed:
        for name in names:
            packed.writestr(name, clip)
    seen = Recorder()
    out = tmp_path / "out"
    batch = Batch(out, seen)
    stems = [stem for stem, _ in batch.score(reference, find_footage(tmp_path / "set.zip", None, seen))]
    index = batch.report("none", ())
    assert seen.skipped == []
    assert {"a" * 251, "b" * 251} < set(stems)
    assert sum("its name is too long" in note for note in seen.notes) == 3

    pages = list((out / "report").glob("*.html"))
    assert len(pages) == len(list(out.glob("*.csv"))) == len(names)
    for page in (index, *pages):
        links = re.findall(r'(?:src|href)="([^"#]+)', page.read_text())
        assert any(link.endswith(".jpg") for link in links)
        assert all((page.parent / unquote(link)).is_file() for link in links)

    rows = [f"{name},1,{count}\n" for count, name in enumerate(names, 1)]
    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\n" + "".join(rows))
    figures = xvad_engine.evaluate(out, tmp_path / "labels.csv")["videos"]
    assert sorted(video["anomalous_frames"] for video in figures.values()) == [1, 2, 3, 4, 5, 6]
