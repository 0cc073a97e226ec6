import json


def test_everything_is_listed_with_its_warnings(mpcbench):
    text = mpcbench("list").stdout
    for expected in ("picnic3-L1 [", "N=16 M=250 tau=36", "superseded", "not a standard"):
        assert expected in text
    for expected in ("avx512", "emu-stm32f407", "clang"):
        assert expected in text


def test_one_kind_as_json(mpcbench):
    listed = json.loads(mpcbench("list", "Sets", "--json").stdout)
    assert list(listed) == ["sets"]
    (picnic3,) = (entry for entry in listed["sets"] if entry["spec"] == "picnic3-L1")
    assert picnic3["parameters"]["M"] == 250
    assert "portable" in picnic3["implementations"]
    assert "key-exposure" in {warning["id"] for warning in picnic3["warnings"]}
