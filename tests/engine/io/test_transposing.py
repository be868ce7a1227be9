"""Tables whose samples are in columns."""

import pytest

from engine.core.recipe import Role
from engine.io.options import Join, ReadOptions
from engine.io.reader import read_table
from tests.engine.io.support import CLEAN, cells, european, said
from tests.support import read_text

pytestmark = pytest.mark.usefixtures("piece_size")


GENES = "gene,p1,p2,p3,p4\nstate,ill,ill,well,well\n" + "".join(
    f"g{n},{n}.5,2,{n * n},1.{n}\n" for n in range(8)
)


def test_transposing_is_suggested_and_makes_groups_of_annotation_rows():
    remedy = read_text(GENES).suggestions[0].remedy
    table = read_text(GENES, **remedy.reading)
    assert list(cells(table))[:3] == ["sample", "state", "g0"]
    assert (cells(table)["g3"], table.columns[1].guess.role) == (["3.5", "2", "9", "1.3"], Role.GROUP)
    assert cells(read_text(european(GENES).replace("g7", '"g7"'), transpose=True)) == cells(table)
    assert not read_text(CLEAN).suggestions


@pytest.mark.parametrize(
    ("corner", "scale", "is_suggested"), [("gene", 1, True), ("Probe", 1, False), ("compound", 100, False)]
)
def test_a_name_alone_does_not_suggest_transposing(corner, scale, is_suggested):
    rows = "".join(f"r{n},{n}.5,{n % 7 + 5},{scale * (20 - n)},{n % 5 + 9}\n" for n in range(20))
    assert bool(read_text(f"{corner},a,b,c,d\n{rows}").suggestions) == is_suggested


@pytest.mark.parametrize(
    ("corner", "name"), [("gene", "sample"), ("", "sample"), ("Patient ID", "Patient ID")]
)
def test_the_samples_of_a_turned_table_are_not_called_genes(write, corner, name):
    path, details = write(GENES.replace("gene", corner)), write("id,age\np2,30\np1,40\n", "details.csv")
    for key in {corner or name, name}:
        table = read_table(path, ReadOptions(transpose=True, joins=(Join(details, key, "id"),)))
        assert table.columns[0].name == name and cells(table)["age"] == ["40", "30", "", ""]


def test_what_describes_the_genes_is_no_sample_of_the_turned_table():
    counts = "".join(f"g{n},chr1,{1000 + n},{n},{n * n},7,k__Bacteria\n" for n in range(6))
    table = read_text("Geneid,Chr,Length,a,b,c,taxonomy\n" + counts, transpose=True)
    assert (cells(table)["sample"], cells(table)["g3"]) == (["a", "b", "c"], ["3", "9", "7"])
    assert "Chr, Length, taxonomy" in said(table)


def test_a_row_of_words_among_the_numbers_suggests_transposing():
    lines = [["", *"abcdefghijkl"], ["grade", *"123123123123"], ["study", *["old", "new"] * 6]]
    lines += [[f"g{row}", *(f"{row * n % 7}.5" for n in range(12))] for row in range(60)]
    assert "the row “study” sorts" in str(*read_text("\n".join(map(",".join, lines))).suggestions)
