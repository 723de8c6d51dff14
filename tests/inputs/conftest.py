import pytest

from matsearch.inputs.files import read_structure


@pytest.fixture
def read_as(tmp_path):
    """Save text under a name and read it back."""

    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_structure(tmp_path / name)

    return read
