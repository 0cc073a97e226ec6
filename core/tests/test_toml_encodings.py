import pytest

from mpcbench.errors import InputError
from mpcbench.files.text import read_toml


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_toml_reads_the_same_however_it_was_saved(encoding, line_end):
    text = f'description = "The café\'s own scheme"{line_end}rounds = 4{line_end}'
    expected = {"description": "The café's own scheme", "rounds": 4}
    assert read_toml(text.encode(encoding), "file") == expected


def test_a_binary_file_is_no_toml():
    with pytest.raises(InputError, match="not a text file"):
        read_toml(b"\x7fELF\x02\x01\x01" + bytes(200), "file")
