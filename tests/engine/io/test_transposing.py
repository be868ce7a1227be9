"""Tables whose samples are in columns."""

import numpy as np
import pytest

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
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
    assert "The row “study” sorts" in str(*read_text("\n".join(map(",".join, lines))).suggestions)


def abundances(rows, columns):
    """Variables of very different sizes, measured in samples that differ by about 20%."""
    random = np.random.default_rng(0)
    return np.round(np.exp(random.normal(8, 2, (rows, 1)) + random.normal(0, 0.2, (rows, columns))), 1)


def export(before, samples, after=None, rows=30, top=""):
    """`before` and `after` give the columns around the samples, each as a template of its cell."""
    after = after or {}
    lines = [[*before, *samples, *after]]
    for n, values in enumerate(abundances(rows, len(samples)).tolist()):
        parts = {"n": n, "k": n * 7 % 11 + 1, "c": chr(97 + n % 26) + chr(97 + n // 26)}
        lines.append(
            [cell.format(**parts) for cell in (*before.values(), *map(str, values), *after.values())]
        )
    return top + "".join("\t".join(line) + "\n" for line in lines)


def accepted(text):
    (suggestion,) = read_text(text).suggestions
    return read_text(text, **suggestion.remedy.reading)


def variables(table):
    return [column.name for column in table.with_role(Recipe(), Role.VARIABLE)]


SIX = ["a1", "a2", "a3", "b1", "b2", "b3"]
PEAKS = {"row ID": "1{n}", "row m/z": "2{k}0.1{n}", "row retention time": "{k}.5"}
PROTEINS = {"Protein IDs": "Z{n}", "Gene names": "G{c}", "Score": "{k}.5"}
PROTEINS |= {f"{kind} {name}": "{k}" for kind in ("Peptides", "Intensity") for name in SIX}
LFQ = [f"LFQ intensity {name}" for name in SIX]
GENOME = {"Geneid": "g{n}", "Chr": "{k}", "Start": "{n}00", "End": "{n}90", "Strand": "+", "Length": "{k}0"}
# Each with the name of its first variable.
EXPORTS = {
    "MaxQuant": (export(PROTEINS, LFQ, {"Reverse": "", "id": "{n}"}), "Gaa"),
    "MZmine": (export(PEAKS, [f"{name} Peak area" for name in SIX], {"": ""}), "10"),
    "featureCounts": (export(GENOME, SIX, top="# Program:featureCounts v2.0.1; Command:x\n"), "g0"),
    "QIIME": (
        export({"#OTU ID": "7{n}"}, SIX, {"taxonomy": "k__Bacteria; p__{c}"}, top="# From biom\n"),
        "70",
    ),
    "XCMS": (
        export({"": "{n}", "mz": "{k}{n}.1", "mzmin": "{k}0.0", "npeaks": "{k}", "name": "M{k}T{n}"}, SIX),
        None,
    ),
    "symbols": (
        export({"": "ENSG0000000{n}", "symbol": "G{c}"}, SIX, {"logFC": "-0.{k}", "padj": "0.{n}"}),
        "Gaa",
    ),
    "row numbers": (export({"": "{n}", "metabolite": "{c}"}, SIX), "aa"),
    "two quantities": (
        export({"gene": "g{n}", **{f"{s}_FPKM": "{k}.5" for s in SIX}}, [f"{s}_count" for s in SIX]),
        "g0",
    ),
    "an unknown descriptor": (export({"compound": "{c}", "quality": "0.{k}"}, SIX), "aa"),
    "spectra": (export({"Wavelength (nm)": "{n}05.5"}, SIX), "005.5"),
    "shape alone": (export({"": "{c}"}, SIX), "aa"),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_one_yes_gives_the_samples_and_nothing_else(kind):
    text, first_variable = EXPORTS[kind]
    table = accepted(text)
    assert cells(table)["sample"] == SIX and cells(table)["sample group"] == list("aaabbb")
    fitted = table.with_role(Recipe(), Role.VARIABLE)
    assert np.array_equal([column.values for column in fitted], abundances(30, 6))
    assert first_variable in (fitted[0].name, None) and not table.suggestions


@pytest.mark.parametrize(
    "header",
    [
        ["country", *map(str, range(2001, 2007))],
        ["", *(f"pop_{year}" for year in range(2001, 2007))],
        ["shop", "Jan", "Feb", "Mar", "Apr", "May", "Jun"],
        ["patient", *SIX],
        ["", *(f"day{n}" for n in range(6))],
        ["", "gold", "silver", "lead", "tin", "zinc", "iron"],
    ],
)
def test_columns_that_are_alike_for_another_reason_are_not_asked_about(header):
    assert not read_text(export({header[0]: "{c}"}, header[1:])).suggestions


def test_a_row_of_units_is_not_a_row_of_groups():
    header, body = export({"site": "{c}"}, list("ABCDEF"), rows=8).split("\n", 1)
    assert not read_text(f"{header}\nunit\tppm\t%\tppm\t%\tppm\t%\n{body}").suggestions
    assert read_text(f"{header}\ndiet\tfat\tlean\tfat\tlean\tfat\tlean\n{body}").suggestions


def test_a_series_matrix_keeps_its_titles_and_characteristics():
    lines = {
        "!Series_title": ["A study"],
        "!Series_summary": ["It has, as usual, 2 or 3 sentences."],
        "": [],
        "!Sample_title": ["liver A", "liver B", "lung C", "lung D"],
        "!Sample_status": ["Public"] * 4,
        "!Sample_characteristics_ch1": ["tissue: liver", "tissue: liver", "tissue: lung", "age: 70.5"],
        "!Sample_characteristics_ch2": ["age: 31.5", "age: 45", "age: 52", "tissue: lung"],
        "!Sample_data_row_count": ["30"] * 4,
        "!series_matrix_table_begin": [],
    }
    top = "".join("\t".join([key, *(f'"{cell}"' for cell in row)]) + "\n" for key, row in lines.items())
    text = (
        export({"ID_REF": "10{n}"}, [f"GSM100{n}" for n in range(4)], top=top) + "!series_matrix_table_end\n"
    )
    table = accepted(text)
    assert list(cells(table))[:5] == ["sample", "title", "tissue", "age", "100"]
    assert cells(table)["tissue"] == ["liver", "liver", "lung", "lung"]
    assert cells(table)["age"] == ["31.5", "45", "52", "70.5"] and len(variables(table)) == 30


def test_annotations_that_are_labelled_beside_the_samples_are_kept():
    top = "\t\tClass\tx\tx\tx\ty\ty\ty\n\t\tInjection order\t3\t1\t5\t2\t6\t4\n"
    table = accepted(
        export(
            {"Alignment ID": "{n}", "Metabolite name": "Unknown", "MS/MS spectrum": "{k}:1 9:2"}, SIX, top=top
        )
    )
    assert cells(table)["Class"] == list("xxxyyy") and cells(table)["Injection order"] == list("315264")
    assert len(variables(table)) == 30


def test_flagged_proteins_are_asked_about_and_unnamed_ones_keep_their_id():
    text = export(PROTEINS, LFQ, {"Reverse": "<{c}>"}).replace("<ca>", "+").replace("Gba", "")
    table = accepted("\n".join(line.partition("<")[0] for line in text.split("\n")))
    (suggestion,) = table.suggestions
    assert suggestion.id == "columns" and variables(table)[:3] == ["Gaa", "Z1", "Gca"]
    assert [table.by_id[key].name for key in suggestion.remedy.roles] == ["Gca"]


@pytest.mark.parametrize("samples", [("Intensity *",), ("10:15",), ("Intensity a1:Intensity b2", "15")])
def test_the_user_can_choose_the_samples_and_the_names(samples):
    table = read_text(EXPORTS["MaxQuant"][0], transpose=True, samples=samples, names_from="1")
    assert cells(table)["sample"] == [f"Intensity {name}" for name in SIX] and cells(table)["Z1"] == ["8"] * 6


def test_a_column_that_is_not_there_is_named():
    with pytest.raises(InputError, match="no column “TMT"):
        read_text(EXPORTS["MaxQuant"][0], transpose=True, samples=("TMT*",))


def test_a_sample_with_a_plain_name_stays_a_sample():
    samples = ["Control", *SIX, "Pool"]
    assert cells(read_text(export({"gene": "g{n}"}, samples), transpose=True))["sample"] == samples


@pytest.mark.parametrize(
    ("names", "is_aside"),
    [
        ([str(1100 + 2 * n) for n in range(12)], True),
        ([f"wl{n}" for n in range(60)], True),
        ([f"item{n}" for n in range(12)], False),
        ([str(1990 + n) for n in range(12)], False),
    ],
)
def test_a_named_column_among_wavelengths_is_supplementary(names, is_aside):
    table = read_text(export({"sugar": "{k}.5"}, names))
    assert variables(table) == ["sugar"] * (not is_aside) + names


def test_a_row_of_class_codes_and_an_unnamed_axis_show_the_way_round():
    header, body = export({"Sample": "{k}.{n}/{n}"}, SIX).split("\n", 1)
    assert len(variables(accepted(f"{header}\nLabel\t0\t0\t0\t1\t1\t1\n{body}"))) == 30
    assert len(variables(accepted(export({"": "4{n:02}"}, list("ABCDEF"), rows=60)))) == 60
    assert not read_text(export({"": "19{n:02}"}, list("ABCDEF"), rows=60)).suggestions


def test_the_names_may_follow_the_samples():
    table = read_text("p,q,r,gene\n1,2,4,A\n5,3,9,B\n", transpose=True, samples=("1:3",), names_from="gene")
    assert cells(table) == {"sample": ["p", "q", "r"], "A": ["1", "2", "4"], "B": ["5", "3", "9"]}
