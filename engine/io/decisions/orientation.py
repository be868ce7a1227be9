"""Telling which way round a table is, from its names and its shape; and what is not part of a spectrum."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.core.arrays import Matrix
from engine.core.notices import Remedy, Suggestion
from engine.core.reshaping import with_notices, with_replaced
from engine.core.table import MEASUREMENT, Column, NumberColumn, Table, TextColumn
from engine.core.text import Text, shorten
from engine.io.cells import is_date, is_missing, to_number
from engine.io.cells.units import UNIT
from engine.io.columns.parsing import Parsed
from engine.io.options import NO_HEADER
from engine.io.programs import places_of, recognised, sample_block
from engine.io.roles import RESPONSE, describes_samples, names_a_class
from engine.io.source import Layout

# So many rows and columns show a table's shape, and its header is searched only this far.
_JUDGED_ROWS, _JUDGED_COLUMNS, _SEARCHED_NAMES = 300, 60, 3000
# Samples of one kind have mean sizes within this factor, and agree on which variables are large (r).
_ONE_SCALE, AGREEMENT, _CLOSE_AGREEMENT = 10, 0.7, 0.9
# Names are numbered if this share of them have digits; and fewer columns than this are alike by chance.
NUMBERED_SHARE, _FEWEST_ALIKE = 0.75, 5
# The sizes of different variables, unlike those of different samples, often span this factor.
_MANY_SCALES = 20
# Labels stand within so many columns. No pattern knows every gene or compound, so this share will do.
_LABEL_COLUMNS, _RECOGNISED_SHARE = 4, 0.4
# Smaller numbers in a header more likely count samples or items.
_LEAST_WAVELENGTH = 100
# An array has thousands of probes, but "Probe" is also German for a sample.
_MANY_VARIABLES = 500
# A spectrum has at least so many points; more if only its smoothness (r of neighbours) shows that it is one.
_FEWEST_WAVELENGTHS, _FEWEST_CHANNELS, _SMOOTH = 10, 50, 0.95


def _any_of(alternatives: str) -> re.Pattern[str]:
    """White space separates the alternatives, and ~ stands for an optional separator within a name."""
    return re.compile("|".join(alternatives.split()).replace("~", r"[\W_]*"), re.IGNORECASE)


# What the first column is called when it lists variables.
_CORNER = _any_of(r"""
    ~(row|ensembl|entrez|hugo|hgnc|external)?~(gene|symbol|transcript|mirna|probe(~set)?)s?(~(id|name|symbol)s?)?
    ~(row~)?(protein|peptide|metabolite|lipid|compound|analyte|element|oxide|peak|m/?z)s?(~(id|name|group)s?)?
    ~(otu|asv|taxon|taxa|taxonomy|clade|feature|variable|parameter|유전자|변수)s?(~(id|name)s?)?(~\(.*\))?
    id_ref  ensembl(~id)?  entrez(~id)?  tracking_id  target_id  orf  locus(~tag)?
    wl  lambda  λ  nm  cm\^?-1  1/cm  ppm  2~(theta|θ).*
    (wave~(length|number)|(raman|chemical)~shift|wellenlänge|파장|파수)s?([\W_].*)?
""")
_NAMING_COLUMN = _any_of(r"""
    (gene|hgnc|hugo|mgi)?~symbols?  (external~)?gene~(short~)?names?  (metabolite|compound)~name
""")
# Numeric columns that describe a variable, or sum up the samples.
DESCRIPTOR = _any_of(r"""
    (row|average|avg|calc|precursor)?~(m/?z|rt|ri|retention~(time|index))~(med|min|max)?~([(\[].*[)\]])?
    (neutral|exact|calc|mol|molecular)?~(mass|mw|weight~\[kda\])~([(\[].*[)\]])?  charge  ccs  npeaks
    (gene|transcript|tx|exon|effective)?~(len|length|width)  (gene~)?(start|end|stop)(~pos(ition)?)?
    (gene~)?(chr(om|omosome)?|strand)  gc(~content)?  position  score  coverage
    (unique~)?peptides  lo[dq]  detection~limit
    (.*[\W_])?id  index  entrez.*  pubchem.*  kegg.*
    (grand~)?total  sum  mean  average  median  sd  stdev  rsd~  cv~  base~mean  ave~expr  log~cpm
    (log2?~)?(fc|fold(~change)?)  lfc~se  t?stat  (adj~)?[pq]~val(ue)?s?  p~adj  fdr
""")
_SAMPLE = _any_of(r"""
    (sample|subject|patient|specimen|mouse|donor|시료|샘플)~[a-z]?\d+.*  .+[\W_]rep(licate)?~\d+
    (gsm|[sed]rr|[sed]rs|samn)\d{4,}.*  (tcga|gtex)\W.+  .+\.(bam|sam|cel|mzx?ml|raw|wiff|cdf|fastq)\b.*
""")
_CONDITION = _any_of(r"""
    (.*[\W_])?(ctrl|ctl|control|wt|ko|mock|(un)?treated|qc|blank|tumou?r|normal)([\W_\d].*)?
""")
# Genes and probes; proteins, taxa and peaks; lipids, other compounds and oxides.
_VARIABLE = _any_of(r"""
    ens[a-z]*[gtp]\d{6,}.*  [nx][mr]_\d+.*  fbgn\d+  wbgene\d+  at\dg\d{5}.*  y[a-p][lr]\d{3}[wc]
    .+_at  ilmn_\d+  a_\d+_p\d+  cg\d{8}  ([a-z]{3}-)?(mir|let)-.+
    (gene|probe|protein|metabolite|feature|z?otu|asv|peak)~\d+
    [opq]\d[a-z\d]{3}\d([;-].*)?  sp\|.+  [kdpgs]__.+  hmdb\d+  m\d+t\d+.*
    (pc|pe|tg|tag|sm|lpc|cer|dg)[\s(].*\d:\d.*  .+(\sacid|[^l]ine|ate|ose|itol)(\s\(.*\))?
    (si|ti|al|fe|mn|mg|ca|na|k|p)2?o[235]?t?(\W.*)?
""")
_GENE_SYMBOL = re.compile(r"(?:[A-Z]{3,8}|[A-Z][a-z]{2,4})\d{1,2}(?:[A-Za-z]{1,2}\d{0,2})?")
# Numbered variables and occasions, which are many and alike too.
_SERIES = _any_of(r"""
    (x|v|q|t|y|f|pc|var|item|col|column|dim|feature|pixel|band|wl|ch|channel|lag)~\d+[a-z]?
    (trial|test|exam|quiz|hw|round|wave)~\d+  [\d\W]+[a-z]{0,3}  (19|20)\d\d\D.*  (.*\D)?(19|20)\d\d
    .*(day|week|month|year|yr|time|hour|age|visit|grade|score|년|월).*
    (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*~\d*
""")


def names_variables(corner: str) -> bool:
    return _CORNER.fullmatch(corner) is not None


def _share(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    return sum(pattern.fullmatch(name) is not None for name in names) / max(len(names), 1)


def _variety(names: Sequence[str]) -> float:
    """Return the share of the names that differ in more than their digits."""
    return len({re.sub(r"\d+", "", name) for name in names}) / max(len(names), 1)


@dataclass(frozen=True)
class _Block:
    """Some of the columns that would be the samples, at some of the rows."""

    values: Matrix

    @cached_property
    def sizes(self) -> pd.DataFrame:
        return pd.DataFrame(np.abs(self.values))

    @cached_property
    def is_on_one_scale(self) -> bool:
        """Samples of one kind are, but the weight and the solubility of a compound are not."""
        sizes = np.sort(np.nan_to_num(self.sizes.mean()))
        trim = len(sizes) // 5
        return bool(sizes[-1 - trim] / _ONE_SCALE <= sizes[trim])

    @cached_property
    def agreement(self) -> float:
        """The median of Spearman's correlation between each column and the next."""
        ranks = pd.DataFrame(self.values).rank()
        return float(np.nan_to_num(ranks.corrwith(ranks.shift(axis=1)).dropna().quantile()))

    @property
    def row_span(self) -> float:
        levels = self.sizes.mean(axis=1)
        low, high = levels[levels > 0].quantile([0.1, 0.9])
        return float(high / low)


def with_transposing_suggestion(table: Table, parsed: Parsed) -> Table:
    layout, first = parsed.layout, table.columns[0]
    if parsed.options.transpose or len(table) < 2 or layout.header_line == NO_HEADER:
        return table
    names = layout.names[:_SEARCHED_NAMES]
    export, samples = recognised(names), sample_block(names)
    if export and len(samples) > 1:
        why: Text | None = Text("{program} writes a column for each sample.", program=export.program)
        labels, symbols = first, [table.by_id.get(place + 1) for place in places_of(export.names, names)]
    else:
        labels = _labels(table)
        with np.errstate(all="ignore"):
            why = _evidence(table, layout, labels, samples)
        symbols = [c for c in (*table.columns[:30], *table.columns[-10:]) if _NAMING_COLUMN.fullmatch(c.name)]
    if why is None:
        return table
    naming = next((c for c in symbols if isinstance(c, TextColumn) and 2 * c.missing < len(table)), labels)
    # Transposing takes the tiers of a header apart, and so changes the name.
    names_from = None if naming is first else str(naming.id) if layout.annotations else naming.name
    reading = {"transpose": True, "names_from": parsed.options.names_from or names_from}
    remedy = Remedy(Text("Read the columns as samples"), reading=reading)
    question = Text("Are the samples in the columns?")
    return with_notices(table, Suggestion(question, why, remedy, id="transpose"))


def _labels(table: Table) -> Column:
    """Return the column that names the rows: one of the first few, perhaps after a row number."""
    first = table.columns[:_LABEL_COLUMNS]
    texts = [c for c in first if isinstance(c, TextColumn) and 2 * len(c.levels.names) > len(table)]
    corners = [c for c in first[:2] if names_variables(c.name)]
    return first[0] if first[0] in corners else [*texts, *corners, first[0]][0]


def _evidence(table: Table, layout: Layout, labels: Column, samples: dict[int, str]) -> Text | None:
    numeric = [
        column
        for column in table.columns[: 5 * _JUDGED_COLUMNS]
        if isinstance(column, NumberColumn) and column is not labels and column.missing < len(table)
        if (column.id - 1 in samples if samples else not DESCRIPTOR.fullmatch(column.name))
    ]
    if len(numeric) < 3:
        return None
    rows = np.linspace(0, len(table) - 1, min(len(table), _JUDGED_ROWS)).astype(int)
    judged, texts = numeric[-_JUDGED_COLUMNS:], labels.texts(rows)
    names = [samples.get(column.id - 1, column.name) for column in judged]
    block, example = _Block(np.array([c.values[rows] for c in judged]).T), shorten(names[len(names) // 2])
    are_rows_samples = _share(_SAMPLE, texts) > 0.5
    if _share(_SAMPLE, names) > 0.6 and not are_rows_samples:
        return Text("The columns have names such as “{name}”.", name=example)
    if are_rows_samples or len(set(texts)) <= len(texts) / 2 or _share(_VARIABLE, names) > 0.5:
        return None
    is_listed = _lists_variables(labels, len(table))
    if (row := _row_of_groups(layout, numeric)) and (is_listed or block.is_on_one_scale):
        return Text("The row “{name}” sorts the columns into groups.", name=shorten(row))
    if not block.is_on_one_scale:
        return None
    if is_listed:
        name = shorten(labels.name)
        return Text("The rows are listed under “{name}”, and the columns are all on one scale.", name=name)
    if _is_spectral_axis(labels, layout) and block.agreement > _CLOSE_AGREEMENT:
        return Text("The first column looks like wavelengths, and the others like spectra.")
    # Dates are never variables; wavelengths and years never samples; and a square matrix has no way round.
    is_axis = all((to_number(name) or 0) >= _LEAST_WAVELENGTH for name in names[1:-1])
    if not isinstance(labels, TextColumn) or all(map(is_date, texts[1:4])) or is_axis or example in texts:
        return None
    if known := _variable_among(texts):
        return Text("The rows have names such as “{name}”, and the columns are all on one scale.", name=known)
    if _share(_SERIES, names) > 0.5 or len(table) < 4:
        return None
    is_numbered = sum(any(map(str.isdigit, name)) for name in names) > NUMBERED_SHARE * len(names)
    is_wide = len(numeric) >= max(len(table), _FEWEST_ALIKE)
    are_rows_worded = is_numbered and _variety(texts) > 0.5 >= _variety(names)
    if are_rows_worded and block.agreement > AGREEMENT and (is_wide or _heads_samples(labels, block)):
        return Text("The columns are numbered and alike, as samples are, and the rows have names.")
    # Under "species", a table of abundances lists variables, but one of traits lists samples.
    if describes_samples(labels.name) and labels.name.casefold() != "species":
        return None
    if is_numbered and _share(_CONDITION, names) >= 0.25 and len(table) > len(numeric):
        return Text("The columns are named like replicates of an experiment, as “{name}” is.", name=example)
    least = AGREEMENT if is_numbered else _CLOSE_AGREEMENT
    if (is_numbered or is_wide) and block.agreement > least and block.row_span > _MANY_SCALES:
        return Text("The columns are alike, and the rows differ in size as different variables do.")
    return None


def _heads_samples(labels: Column, block: _Block) -> bool:
    """The corner "Sample" may speak of the header beside it, and not of the column below it."""
    return labels.name.casefold().startswith("sample") and block.row_span > _MANY_SCALES


def _variable_among(labels: list[str]) -> str | None:
    """Return one of the labels, if many of them are names of genes, taxa or compounds."""
    # Codes of samples can look like gene symbols, but they share their letters.
    may_be_symbols = len(labels) >= 10 and _variety(labels) > 0.5
    for pattern in (_VARIABLE, _GENE_SYMBOL) if may_be_symbols else (_VARIABLE,):
        if _share(pattern, labels) > _RECOGNISED_SHARE:
            return shorten(next(filter(pattern.fullmatch, labels)))
    return None


def _lists_variables(labels: Column, length: int) -> bool:
    if labels.name.casefold() == "probe" and length < _MANY_VARIABLES:
        return False
    if isinstance(labels, NumberColumn):
        # In a table of foods, protein is an amount; an axis or an identifier has a new value in each row.
        values = labels.values[:_JUDGED_ROWS]
        steps = np.diff(values)
        is_ordered = (steps > 0).all() or (steps < 0).all()
        is_identifier = len(np.unique(values)) == len(values) and not np.any(values % 1 > 0)
        if not (is_ordered or is_identifier or labels.name.casefold() in ("mz", "m/z")):
            return False
    return names_variables(labels.name)


def _is_spectral_axis(labels: Column, layout: Layout) -> bool:
    """It has no name, and small even steps through numbers that are neither row numbers nor years."""
    if not isinstance(labels, NumberColumn) or layout.names[labels.id - 1] or labels.low < _LEAST_WAVELENGTH:
        return False
    steps = np.diff(labels.values[:_JUDGED_ROWS])
    is_even = len(steps) >= _FEWEST_CHANNELS and np.ptp(steps) < abs(steps[0]) / 2
    return bool(is_even) and not _are_years(labels.low, labels.high)


def _are_years(low: float, high: float) -> bool:
    return low >= 1800 and high <= 2100


def _row_of_groups(layout: Layout, numeric: list[NumberColumn]) -> str | None:
    """Return the label of a row in which a few words, which are not units, recur under distinct names."""
    names = [layout.names[column.id - 1] for column in numeric]
    for row in [*layout.annotations, *layout.sample[:10]] if len(set(names)) == len(names) > 3 else ():
        cells = [row[column.id - 1].strip() for column in numeric if column.id <= len(row)]
        may_be_coded = names_a_class(row[0])
        words = {cell for cell in cells if not is_missing(cell) and (may_be_coded or to_number(cell) is None)}
        is_grouping = 1 < len(words) <= len(cells) / 2 and all(cell in words for cell in cells)
        if (
            is_grouping
            and row[0].strip()
            and not any(UNIT.fullmatch(word) or word[0] == "<" for word in words)
        ):
            return row[0].strip()
    return None


def with_responses_aside(table: Table, parsed: Parsed) -> Table:
    """A few named columns before or after a run of wavelengths are what the spectra are to predict."""
    measured = [c for c in table.columns if c.guess is MEASUREMENT and isinstance(c, NumberColumn)]
    if len(measured) <= _FEWEST_WAVELENGTHS:
        return table
    if not (middle := re.fullmatch(r"(\D*)\d+(?:[.,]\d+)?(\D*|\s?cm-1)", measured[len(measured) // 2].name)):
        return table
    like = re.compile(rf"{re.escape(middle[1])}(\d+(?:[.,]\d+)?){re.escape(middle[2])}").fullmatch
    # Judging the ends first spares a wide table without such columns a pass over its names.
    if like(measured[0].name) and like(measured[-1].name):
        return table
    points = {n: float(match[1].replace(",", ".")) for n, c in enumerate(measured) if (match := like(c.name))}
    start, end, axis = min(points), max(points) + 1, list(points.values())
    named = measured[:start] + measured[end:]
    is_run = (
        len(points) == end - start >= _FEWEST_WAVELENGTHS and len({a < b for a, b in pairwise(axis)}) == 1
    )
    if not is_run or 5 * len(named) > len(points):
        return table
    are_years = _are_years(min(axis), max(axis))
    if are_years or middle[1] or min(axis) < _LEAST_WAVELENGTH:
        some = np.array([c.values[:_JUDGED_ROWS] for c in measured[start:end][:_JUDGED_COLUMNS]]).T
        with np.errstate(all="ignore"):
            if are_years or len(points) < _FEWEST_CHANNELS or _Block(some).agreement < _SMOOTH:
                return table
    return with_replaced(table, [replace(column, guess=RESPONSE) for column in named])
