import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xvad_engine import InputError, Reference, archive
from xvad_engine.reference.file import read_model


def test_a_saved_reference_scores_the_same(reference_file, result, street):
    again = Reference.load(reference_file).score(street.test)
    assert again.scores.tolist() == result.scores.tolist()
    assert again.events == result.events


@given(st.floats(0, 0.999))
def test_a_cut_off_file_is_called_damaged(reference_file, share):
    content = reference_file.read_bytes()
    with pytest.raises(InputError, match=r"x\.xvad: this is not a reference file, or it is damaged"):
        read_model("x.xvad", io.BytesIO(content[: int(share * len(content))]))


@given(st.integers(0, 2**32 - 1))
def test_a_changed_byte_is_refused_or_harmless(reference, reference_file, seed):
    content, rng = bytearray(reference_file.read_bytes()), np.random.default_rng(seed)
    content[rng.choice([rng.integers(400), rng.integers(len(content)), -1 - rng.integers(4000)])] ^= 0x55
    try:
        model = read_model("x.xvad", io.BytesIO(content))
    except InputError:
        return
    assert model.settings == reference.model.settings
    assert all(
        np.array_equal(m.vectors, model.memories[c].vectors) for c, m in reference.model.memories.items()
    )


def test_pickles_and_other_archives_are_refused(tmp_path):
    np.savez(tmp_path / "pickle.npz", header=np.array([{"kind": "reference"}], object))
    np.savez(tmp_path / "other.npz", numbers=np.arange(3))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a reference file"):
            Reference.load(path)


def test_arrays_that_disagree_are_refused(reference, tmp_path):
    cell, memory = next(iter(reference.model.memories.items()))
    memories = {cell: replace(memory, vectors=memory.vectors[:5])}
    Reference(replace(reference.model, memories=memories)).save(tmp_path / "x.xvad")
    with pytest.raises(InputError, match="damaged"):
        Reference.load(tmp_path / "x.xvad")


def test_what_this_installation_lacks_is_named(reference, tmp_path, monkeypatch):
    settings = replace(reference.model.settings, flow_revision=99)
    Reference(replace(reference.model, settings=settings)).save(tmp_path / "flow.xvad")
    with pytest.raises(InputError, match="dis flow, revision 99"):
        Reference.load(tmp_path / "flow.xvad")

    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT_VERSION", 99)
        reference.save(tmp_path / "newer.xvad")
    with pytest.raises(InputError, match="made by a newer X-VAD"):
        Reference.load(tmp_path / "newer.xvad")
