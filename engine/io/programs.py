"""What is known about particular programs' exports: above all, which columns hold the samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ProgramExport:
    """One program's table. Names of columns are in lower case."""

    program: str
    # The columns that together identify it, separated by |.
    signs: str
    # Patterns for the columns of a block of samples, best block first. The group is the sample's name.
    blocks: tuple[str, ...] = ()
    # Otherwise the samples follow the last of these columns.
    after: str = ""
    # The columns that can name the variables, best first.
    names: str = ""
    # The columns in which + marks a row that is no part of the study.
    flags: str = ""
    # How its header starts, where lines as wide as the table stand above that.
    corner: str = ""
    # The numeric columns that it adds to every row.
    bookkeeping: str = ""


_MAXQUANT_BLOCKS = (
    r"LFQ intensity (.+)",
    r"Reporter intensity corrected (\d+ .+)",
    r"Reporter intensity corrected (\d+)",
    r"Ratio H/L normalized (.+)",
    r"Intensity (?![LMH]$)(?!.*___\d$)(.+)",
    r"iBAQ (?!peptides)(.+)",
)
_MAXQUANT_FLAGS = "reverse|potential contaminant|contaminant|only identified by site|decoy"
EXPORTS = (
    ProgramExport("MaxQuant", "protein ids", _MAXQUANT_BLOCKS, names="gene names", flags=_MAXQUANT_FLAGS),
    ProgramExport(
        "MaxQuant", "majority protein ids", _MAXQUANT_BLOCKS, names="gene names", flags=_MAXQUANT_FLAGS
    ),
    ProgramExport("MaxQuant", "proteins|pep|reverse", _MAXQUANT_BLOCKS, flags=_MAXQUANT_FLAGS),
    ProgramExport(
        "FragPipe",
        "protein id|entry name",
        (r"(.+) MaxLFQ Intensity", r"(.+?)(?<!Unique)(?<!Total) Intensity"),
        names="gene",
    ),
    ProgramExport(
        "DIA-NN",
        "protein.group|genes",
        after="genes|first.protein.description|n.proteotypic.sequences|precursor.id",
        names="precursor.id|genes",
    ),
    ProgramExport("Spectronaut", "pg.proteingroups", (r"(?:\[\d+\] )?(.+)\.PG\.Quantity",), names="pg.genes"),
    ProgramExport(
        "Proteome Discoverer",
        "accession|# psms",
        (r"Abundances \(Normalized\): (.+)", r"Abundance: (.+)"),
        names="gene symbol|accession",
    ),
    ProgramExport("Compound Discoverer", "rt [min]", (r"Norm\. Area: (.+)", r"Area: (.+)"), names="name"),
    ProgramExport("MZmine", "row m/z", (r"(.+) Peak area", r"(.+) Peak height")),
    ProgramExport("MZmine", "id|mz|rt", (r"datafile:(.+):area", r"datafile:(.+):height")),
    ProgramExport(
        "MS-DIAL", "alignment id|metabolite name", after="ms/ms spectrum|ei spectrum", corner="alignment id"
    ),
    ProgramExport(
        "MetaboLights",
        "database_identifier|metabolite_identification",
        after="smallmolecule_abundance_std_error_sub",
        names="metabolite_identification",
    ),
    ProgramExport(
        "featureCounts", "geneid|chr|start|end|strand|length", after="length", bookkeeping="start|end|length"
    ),
    ProgramExport("GenomeStudio", "targetid", (r"(.+)[.:]AVG_(?:Signal|Beta)", r"AVG_Signal[-.](.+)")),
    ProgramExport("nSolver", "code class|name|accession", after="accession", names="name"),
    ProgramExport("GEO", "id_ref|identifier", after="identifier", names="identifier"),
    ProgramExport("GEO", "id_ref", after="id_ref", corner="id_ref"),
    ProgramExport(
        "Qualtrics",
        "responseid|duration (in seconds)",
        bookkeeping="duration (in seconds)|status|progress|finished|locationlatitude|locationlongitude",
    ),
    ProgramExport("QIIME", "#otu id", after="#otu id"),
)
# Any program may write several quantities for each sample. These are the ones to analyse, best first.
_QUANTITIES = tuple(
    pattern
    for word in (
        r"(?:read[ _.]?|raw[ _.]?)?counts?",
        "tpm",
        "[fr]pkm",
        "(?:peak[ _.])?area",
        "intensity",
        "signal",
    )
    for pattern in (rf"(.+?)[ _.:-]+\(?{word}\)?", rf"{word}[ _.:-]+(.+)")
)
_CORNERS = tuple(export.corner.encode() for export in EXPORTS if export.corner)


def known_header_line(lines: Sequence[bytes]) -> int | None:
    """Return the 1-based line that a known program's header is on."""
    starts = (line[:40].lstrip(b'"').lower() for line in lines)
    return next((number for number, start in enumerate(starts, 1) if start.startswith(_CORNERS)), None)


def recognised(names: Sequence[str]) -> ProgramExport | None:
    present = set(map(str.casefold, names))
    known = (export for export in EXPORTS if present.issuperset(export.signs.split("|")))
    return next((export for export in known if _block(export, names) or export.flags), None)


def bookkeeping_columns(names: set[str]) -> set[str]:
    """Return the columns that the program of a table with these lower-case names adds to every row."""
    known = (export for export in EXPORTS if export.bookkeeping and names.issuperset(export.signs.split("|")))
    return {name for export in known for name in export.bookkeeping.split("|")}


def places_of(listed: str, names: Sequence[str]) -> list[int]:
    """Return where a field's columns are, in the field's order."""
    folded = [name.casefold() for name in names]
    return [folded.index(name) for name in listed.split("|") if name and name in folded]


def sample_block(names: Sequence[str]) -> dict[int, str]:
    """Return the name of the sample at each place, where the header tells which columns hold samples."""
    if export := recognised(names):
        return _block(export, names)
    for pattern in _QUANTITIES:
        block = _matching(pattern, names)
        others = "\n".join(name for place, name in enumerate(names) if place not in block)
        # Only if the same samples have other columns too.
        if len(block) > 2 and all(sample in others for sample in block.values()):
            return block
    return {}


def _block(export: ProgramExport, names: Sequence[str]) -> dict[int, str]:
    if last := places_of(export.after, names):
        return dict(list(enumerate(names))[max(last) + 1 :])
    return next((block for pattern in export.blocks if (block := _matching(pattern, names))), {})


def _matching(pattern: str, names: Sequence[str]) -> dict[int, str]:
    matches = map(re.compile(pattern, re.IGNORECASE).fullmatch, names)
    return {place: match[1] for place, match in enumerate(matches) if match}
