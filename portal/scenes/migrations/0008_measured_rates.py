"""Withdraw the rates of false alarms that references promised from too little footage."""

import re
from typing import Any

from django.db import migrations

GUESS = re.compile(
    r"Expect .+ That is a guess: (.+) of footage is too short to support a figure under (.+)\."
)
UNKNOWN = r"The rate of false alarms is not known: \1 of normal footage is too short to measure one under \2 an hour."
UNKNOWN_A_DAY = "Not every period has enough normal footage to tell how many false alarms to expect a day."


def is_measured(summary: str) -> bool:
    return "Expect about" in summary and not GUESS.search(summary)


def reword(apps: Any, schema_editor: Any) -> None:
    references = apps.get_model("scenes", "Reference").objects.filter(method="full", is_scan=False)
    for reference in references.only("summary", "periods", "false_alarms_a_day"):
        if reference.summary.startswith("Over its periods"):
            if not all(is_measured(period["summary"]) for period in reference.periods):
                reference.summary = UNKNOWN_A_DAY
                reference.false_alarms_a_day = None
        elif not is_measured(reference.summary):
            reference.summary = GUESS.sub(UNKNOWN, reference.summary)
            reference.false_alarms_a_day = None
        for period in reference.periods:
            if not is_measured(period["summary"]):
                period["summary"] = GUESS.sub(UNKNOWN, period["summary"])
                period["false_alarms"] = None
        reference.save()


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0007_name_zone"),
    ]

    operations = [
        migrations.RunPython(reword, migrations.RunPython.noop),
    ]
