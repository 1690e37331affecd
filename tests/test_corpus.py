import gzip
import lzma

import pytest

from manet_tf import Document, ManetError, read_documents
from manet_tf.corpus import lines

CLEAN = (
    '{"id": 1, "title": "Çay", "abstract": "a\u2028b", "keywords": ["x", "y z"]}\n'
    '{"title": null, "abstract": "c"}\n'
)
EXPECTED = [Document("Çay", "a\u2028b", ("x", "y z"), id=1), Document("", "c")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", CLEAN.encode()),
        ("windows.jsonl", CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("cased.jsonl", CLEAN.replace('"title"', '"Title"').rstrip().encode()),
        ("joined.jsonl", CLEAN.replace('["x", "y z"]', '"x; y z;"').encode()),
        ("small.jsonl.gz", gzip.compress(CLEAN.encode())),
        ("small.jsonl.xz", lzma.compress(CLEAN.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ordinary_variants_read_alike_and_more_than_once(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    documents = read_documents(tmp_path / name)
    assert list(documents) == list(documents) == EXPECTED


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"Title,Abstract", "not JSON Lines"),
        (b'["a"]', "not list"),
        (b'{"name": "a", "text": "b"}', "found: name, text"),
        (b'{"title": 5}', "title must be text, not int"),
        (b'{"title": "a", "keywords": [1]}', "a keyword must be text"),
        (b'{"title": "\xe9"}', "not UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_broken_record_is_named_with_its_line(tmp_path, line, message):
    (tmp_path / "in.jsonl").write_bytes(CLEAN.encode() + line)
    with pytest.raises(ManetError, match=rf"in\.jsonl:3: .*{message}"):
        list(read_documents(tmp_path / "in.jsonl"))


def test_missing_cut_and_oversized_files_are_named(tmp_path, monkeypatch):
    with pytest.raises(ManetError, match="no such file"):
        read_documents(tmp_path / "none.jsonl")
    (tmp_path / "cut.xz").write_bytes(lzma.compress(CLEAN.encode())[:-20])
    with pytest.raises(ManetError, match=r"cannot read .*cut\.xz"):
        list(read_documents(tmp_path / "cut.xz"))
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 2**20)
    (tmp_path / "long.jsonl").write_bytes(b" " * 2**21)
    with pytest.raises(ManetError, match="over 1 MiB"):
        list(read_documents(tmp_path / "long.jsonl"))
