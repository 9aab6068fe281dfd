"""Files of scores that another program wrote."""

import pytest

from xvad_engine import InputError, evaluate

HEADER = "frame,time,score,alarm\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,score\n1,0.5\n", "has no column called time or alarm"),
        ("Frame;Time;Score\n1;0.1;0.5\n", "has no column called alarm"),
        ("1,0.5\n2,0.7\n", "has no column called frame or time or score or alarm"),
        (HEADER, "has no rows"),
        (HEADER + "0,0,0.5,0\n", "line 2 has frame 0 where frame 1 belongs"),
        (HEADER + "1,0.1,0.5,0\n3,0.3,0.5,0\n", "line 3 has frame 3 where frame 2 belongs"),
        (HEADER + "1,0.1,nan,0\n", "line 2 has “nan” under score"),
        (HEADER + "1,0.1,0.5\n", "line 2 has “” under alarm"),
    ],
)
def test_one_that_cannot_be_used_is_told_what_it_lacks(tmp_path, text, cause):
    (tmp_path / "gate.csv").write_text(text)
    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\ngate,1,1\n")
    with pytest.raises(InputError, match=rf"gate\.csv: .*{cause}\. Give the columns frame,time,score,alarm"):
        evaluate(tmp_path, tmp_path / "labels.csv")
