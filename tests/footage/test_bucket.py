"""A bucket that stops answering must not pass for a damaged file, or for a short one."""

import io
from types import SimpleNamespace

import pytest

from xvad_engine import s3
from xvad_engine.observer import Observer
from xvad_engine.video.footage import Footage


@pytest.mark.parametrize("answered", [0, 0.2, 0.6])
def test_an_outage_in_mid_file_is_the_buckets_fault(street, monkeypatch, answered):
    content = street.test.read_bytes()

    def get_object(Range, **_):
        first, last = map(int, Range.removeprefix("bytes=").split("-"))
        if first <= answered * len(content) <= last:
            raise ConnectionResetError
        return {"Body": io.BytesIO(content[first : last + 1])}

    client = SimpleNamespace(get_object=get_object, head_object=lambda **_: {"ContentLength": len(content)})
    monkeypatch.setattr(s3, "_client", lambda: client)
    monkeypatch.setattr(s3, "BLOCK_BYTES", 4096)
    with pytest.raises(s3.StoreError):
        list(Footage("a.mp4", "s3:/bucket/a.mp4").reader().moments(Observer()))
