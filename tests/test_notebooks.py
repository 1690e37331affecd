import json
from pathlib import Path

import manet_tf

NOTEBOOK = Path(__file__).parent.parent / "notebooks/quick_start.ipynb"


def test_the_quick_start_runs(bundled, monkeypatch, capsys):
    monkeypatch.setattr(manet_tf, "load", lambda: bundled)
    names = {}
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    first, second = capsys.readouterr().out.splitlines()
    assert "traffic forecasting" in first and "mRNA" in second
