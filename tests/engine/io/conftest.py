import pytest

from engine.io.text import source as text_source


@pytest.fixture(params=["whole", "in pieces"])
def piece_size(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(text_source, "PIECE_BYTES", 20)
        monkeypatch.setattr(text_source, "PIECE_BYTES_PER_COLUMN", 0)
