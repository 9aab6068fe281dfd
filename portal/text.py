"""Rules for what users type, shared by pages, the API and the command line."""

import re

from xvad_engine.errors import InputError


def clean_text(label: str, text: str, limit: int) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise InputError(label, "it is empty", "Write something")
    if len(text) > limit:
        raise InputError(label, f"it has {len(text):,} characters", f"Keep it to {limit:,}")
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(label, "it holds a character that is not text", "Remove it")
    return text


NAME_LIMIT = 120


def clean_name(label: str, name: str) -> str:
    return clean_text(label, " ".join(name.split()), NAME_LIMIT)
