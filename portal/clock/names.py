"""Reading a start from a file's name, by a pattern such as `%Y%m%d_%H%M%S`."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from portal.text import NAME_LIMIT, clean_text
from xvad_engine.errors import InputError
from xvad_engine.limits import CLOCK_YEARS

CODES = {
    **dict.fromkeys("ymdHIMS", r"\d{1,2}"),
    **{"Y": r"\d{4}", "j": r"\d{3}", "f": r"\d{1,6}", "s": r"\d{10}(?:\d{3})?"},
    **{"b": "[a-z]{3}", "p": "[ap]m", "z": r"Z|[+-]\d\d:?\d\d"},
}
NEEDED = {"year": "Yy", "month": "mbj", "day": "dj", "hour": "HI"}
FRIGATE = "%Y-%m-%d/%H/*%M.%S"  # Frigate's recordings, which it names in UTC
# Offered where they fit. None of them can be read in two ways, as a day before a month can.
COMMON = (
    *("%Y%m%d%H%M%S", "%Y%m%d_%H%M%S", "%Y%m%d-%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S%z", "%Y%m%d_%H%M"),
    *("%Y-%m-%d_%H-%M-%S", "%Y-%m-%d %H-%M-%S", "%Y-%m-%dT%H-%M-%S", "%Y-%m-%d_%H%M%S", "%Y-%m-%d %H.%M.%S"),
    *("%Y-%m-%d/*/%H.%M.%S", FRIGATE),
)
LABEL = "The name pattern"


def clean_pattern(pattern: str) -> str:
    if pattern := pattern.strip():
        _compiled(clean_text(LABEL, pattern, NAME_LIMIT))
    return pattern


def read_name(pattern: str, name: str) -> datetime | None:
    """The first time in it. It has an offset only if the name gives one."""
    if not (found := _compiled(pattern).search(name)):
        return None
    parts = found.groupdict()
    try:
        if stamp := parts.get("s"):
            return datetime.fromtimestamp(float(f"{stamp[:10]}.{stamp[10:]}"), UTC)
        when = datetime.strptime(" ".join(parts.values()).upper(), " ".join(f"%{code}" for code in parts))
    except ValueError:
        return None
    return when if when.year in CLOCK_YEARS else None


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    codes = [code for code in re.findall("%(.?)", pattern) if code != "%"]
    for code in codes:
        if code not in CODES:
            raise InputError(
                LABEL, f"%{code} means nothing", f"Use {' '.join(f'%{each}' for each in CODES)} or *"
            )
        if codes.count(code) > 1:
            raise InputError(LABEL, f"it has %{code} twice", "Give only the start; the rest can be left out")
    needed = NEEDED | ({"AM or PM": "p"} if "I" in codes else {})
    for what, own in needed.items() if "s" not in codes else ():
        if not set(own) & set(codes):
            raise InputError(LABEL, f"it has no {what}", f"Add %{own[0]}")
    if "p" in codes and "I" not in codes:
        raise InputError(LABEL, "AM or PM needs an hour from 1 to 12", "Use %I for the hour")
    # As in `fnmatch`, each piece takes the first place that fits, so that no name can make it backtrack.
    *starred, last = pattern.split("*")
    pieces = [*(_piece(piece, last=False) for piece in starred), _piece(last, last=True)]
    return re.compile(
        "^" + "".join(f"(?>.*?{piece})" for piece in pieces), re.IGNORECASE | re.ASCII | re.DOTALL
    )


def _piece(piece: str, *, last: bool) -> str:
    tokens = re.findall("%.|.", piece, re.DOTALL)
    forms = [CODES.get(token[1:], "") for token in tokens]
    digits = [form.startswith(r"\d") or token.isdigit() for token, form in zip(tokens, forms, strict=True)]
    parts = []
    for n, (token, form) in enumerate(zip(tokens, forms, strict=True)):
        # A zero can be left out only of a number that stands apart from other digits.
        alone = not any(digits[max(n - 1, 0) : n]) and not any(digits[n + 1 : n + 2] or [not last])
        form = form if alone else form.replace("{1,2}", "{2}")
        parts.append(f"(?P<{token[1]}>{form})" if form else re.escape(token[-1]))
    # Part of a longer number is no date.
    return r"(?<!\d)" * any(digits[:1]) + "".join(parts) + r"(?!\d)" * (last and any(digits[-1:]))
