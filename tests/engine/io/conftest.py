import pytest

from engine.io.text import body


@pytest.fixture(params=["whole", "in pieces"])
def piece_size(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(body, "PIECE_BYTES", 20)
        monkeypatch.setattr(body, "PIECE_BYTES_PER_COLUMN", 0)
