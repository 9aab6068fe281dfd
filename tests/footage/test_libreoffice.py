"""Label tables that LibreOffice Calc really saved, set up as in Germany, where decimals follow a comma."""

import subprocess

import numpy as np
import pytest

from tests.footage.test_labels import TRUTH, understood
from tests.support.footage import Recorder
from tests.support.services import require
from xvad_engine import InputError

GERMAN = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>de-DE</value></prop>
</item>
</oor:items>
"""
# Semicolons, UTF-8 and German. The last option makes times and truth values of cells, as typing them does.
AS_IF_TYPED = "CSV:59,34,76,1,,1031,false,true"
FORMATS = {
    "csv": "csv:Text - txt - csv (StarCalc):59,34,1",  # semicolons and Windows-1252
    "xlsx": "xlsx",
    "xls": "xls",
    "ods": "ods",
}
SAY_THE_TRUTH = {
    "frames": "Labels\n\nVideo;Start frame;End frame\nCafé 1;50;112\nCafé 1;1.550;1.600\n",
    "seconds": "video;start_s;end_s;label\nCafé 1;2;4,48;1\nCafé 1;62;64,0;1,0\ngate;1;2;0,0\n",
    "times": "video;start;end\nCafé 1;0:00:02;0:00:04,48\nCafé 1;1:02,0;0:01:04\n",
    "flags": "video;start_s;end_s;anomaly\nCafé 1;2;4,48;WAHR\nCafé 1;62;64;WAHR\ngate;1;2;FALSCH\n",
}
TYPED = SAY_THE_TRUTH | {
    "minutes and seconds": "video;start;end\ngate;0:02;0:04\n",
    "over a day": "video;start;end\n01;23:59:58;24:00:03,5\n",
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Return a folder that holds each table in each format. A start of LibreOffice saves only one format."""
    require("soffice")
    typed = tmp_path_factory.mktemp("typed")
    for name, text in TYPED.items():
        (typed / f"{name}.csv").write_text(text, "utf-8")
    profile = tmp_path_factory.mktemp("profile")
    (profile / "user").mkdir()
    (profile / "user" / "registrymodifications.xcu").write_text(GERMAN)
    folder = tmp_path_factory.mktemp("saved")
    command = [
        "soffice",
        f"-env:UserInstallation={profile.as_uri()}",
        "--headless",
        f"--infilter={AS_IF_TYPED}",
    ]
    for target in FORMATS.values():
        convert = ["--convert-to", target, "--outdir", folder, *typed.iterdir()]
        subprocess.run([*command, *convert], check=True, capture_output=True, timeout=300)
    return folder


def test_the_spreadsheet_took_the_cells_for_numbers_and_times(saved):
    assert "gate;1;2;0\n" in (saved / "seconds.csv").read_text("cp1252")
    assert "Café 1;00:00:02;00:00:04,48\n" in (saved / "times.csv").read_text("cp1252")


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("name", SAY_THE_TRUTH)
def test_each_table_says_the_same_in_each_format(saved, name, suffix):
    assert understood(saved / f"{name}.{suffix}") == TRUTH


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_time_of_over_a_day_and_a_name_that_became_a_number(saved, suffix):
    times = np.arange(180_000) / 2
    assert understood(saved / f"over a day.{suffix}", times, ["01"]) == {"01": [(172_796, 172_807)]}


@pytest.mark.parametrize("suffix", FORMATS)
def test_minutes_and_seconds_that_became_hours_and_minutes_are_pointed_out(saved, suffix):
    table = saved / f"minutes and seconds.{suffix}"
    with pytest.raises(InputError, match=r"ends at 4:00\.0, but .* A spreadsheet takes 1:02 for 1:02:00"):
        understood(table)
    seen = Recorder()
    assert understood(table, np.arange(3600), seen=seen)["gate"] == [(120, 240)]
    assert "A spreadsheet takes 1:02 for 1:02:00" in seen.notes[0]
