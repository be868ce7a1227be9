"""The "How many?" tab."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from engine.core.text import tr
from engine.present.conventions import kept_rule
from engine.present.pca import verdicts
from engine.present.pca.tables import variance
from engine.present.pca.verdicts import RetentionRule, Verdict
from engine.present.result_table import ResultTable
from engine.stats.pca.result import PcaResult
from gui.pages.pca.stability import ScreePlot, keep_components, kept_components
from gui.pages.pca.views import ViewContext
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.controls import Spinner, button, described, label
from gui.widgets.layouts import card, clear_layout, column, container, row, scrolling, split, titled
from gui.widgets.sortable_table import ResultTableView

# The sign before each kind of verdict, its look, and that of the sentence.
SIGNS = {"sound": ("✓", "sign-good", ""), "noise": ("–", "sign-idle", "muted")}
CAUTION = ("!", "sign-caution", "")


class RetentionView(QWidget):
    """The scree plot and each rule's count, beside the verdicts and the eigenvalues."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__()
        self._workspace, self._assessment = (workspace := context.session.workspace), context.assessment
        self._show_view, self._apply_remedy = context.show_view, context.session.apply_remedy
        self.scree = ScreePlot(workspace, context.assessment, with_rules=True)
        self.threshold = Spinner(
            tr("Share of the variance"),
            tr("The share of the variance that the last rule asks for"),
            lambda percent: workspace.set_view(tr("threshold"), "threshold", threshold=percent / 100),
        )
        self.threshold.setSuffix("%")
        # Each rule's title, count and button, by its key.
        self.rules: dict[str, tuple[QLabel, QLabel, QPushButton]] = {}
        self._counts: dict[str, int] = {}
        self._rule_grid = QGridLayout()
        self._rule_grid.setHorizontalSpacing(GAP)
        self._rule_grid.setVerticalSpacing(0)
        self._rule_grid.setContentsMargins(TIGHT, TIGHT, 0, 0)
        self._rule_grid.setColumnStretch(2, 1)
        self._rule_grid.addWidget(self.threshold, 3, 1)
        self.finding, self.method = label(look="heading", wrap=True), label(look="small", wrap=True)
        self.meaning = label(look="muted", wrap=True)
        self.kept = label(look="small", wrap=True)
        self.sentences: list[QLabel] = []
        self._said: list[str] = []
        self._verdicts = column(gap=GAP)
        self.table = ResultTableView(tr("Eigenvalues"), workspace.runner)
        copy = self.table.copy_button()

        tip = tr("A component counts under a rule while its bar is above that rule's line. Drag the cut.")
        scree = titled(tr("Scree plot"), tip, self.scree)
        counts = titled(
            tr("Suggested counts"),
            tr("Parallel analysis is the most reliable of these."),
            container(column(self._rule_grid, row(self.kept, margin=TIGHT), gap=0)),
        )
        sentences = scrolling(column(self.finding, self.meaning, self._verdicts, None, margin=TIGHT))
        eigenvalues = titled(tr("Eigenvalues"), tr("The variance along each component"), self.table, copy)
        left = container(column((scree, 1), counts))
        right = split(
            Qt.Orientation.Vertical,
            (card((sentences, 1), row(self.method, margin=TIGHT)), 3),
            (eigenvalues, 2),
        )
        self.setLayout(row(split(Qt.Orientation.Horizontal, (left, 1), (right, 1))))
        self._assessment.watch(self, Aspect.RESULT | Aspect.RECIPE | Aspect.VIEW, self._refresh)
        workspace.watch(
            self, Aspect.RESULT, lambda aspects: self.table.show_table(_eigenvalues(workspace.result))
        )

    def _refresh(self) -> None:
        workspace, assessment = self._workspace, self._assessment
        result, stability = workspace.result, assessment.stability
        share = workspace.view.wanted_share
        self.threshold.show_value(round(100 * share), 50, 100)
        for rule in verdicts.retention_rules(result.model, stability, share) if result else ():
            self._show_rule(rule)
        for _, count, keep in () if result else self.rules.values():
            count.clear()
            keep.setEnabled(False)
        self.kept.setText(kept_rule(result.model, workspace.fitted_recipe) if result else "")
        waiting = tr("Running parallel analysis and the bootstrap…") if result else ""
        reason = assessment.problem or workspace.problem or waiting
        self.finding.setText(str(verdicts.finding(stability) if stability else reason))
        self.meaning.setText(verdicts.meaning(stability) if stability else "")
        self.method.setText(verdicts.method(stability) if stability else "")
        if (said := [str(verdict.sentence) for verdict in assessment.verdicts]) != self._said:
            self._said = said
            self._list_verdicts(assessment.verdicts)

    def _show_rule(self, rule: RetentionRule) -> None:
        if rule.key not in self.rules:
            keep = button("", "", partial(self._keep, rule.key), "link")
            line = len(self.rules)
            self.rules[rule.key] = title, count, keep = label(), label(look="heading"), keep
            self._rule_grid.addWidget(title, line, 0)
            self._rule_grid.addWidget(count, line, 2, Qt.AlignmentFlag.AlignRight)
            self._rule_grid.addWidget(keep, line, 3)
            self._rule_grid.setRowMinimumHeight(line, 26)
            keep.setMinimumWidth(64)
        title, count, keep = self.rules[rule.key]
        self._counts[rule.key] = found = rule.count or 0
        title.setText(tr("Variance threshold") if rule.key == "threshold" else str(rule.title))
        described(title, title.text(), str(rule.explanation))
        count.setText(("–" if self._assessment.stability else "…") if rule.count is None else f"{found:,}")
        in_use = found == kept_components(self._workspace)
        keep.setText(tr("In use") if in_use else tr("Keep") if found else "")
        keep.setEnabled(found > 0 and not in_use)
        described(keep, tr("Keep by {rule}", rule=rule.title), tr("Keep this many components"))

    def _keep(self, key: str) -> None:
        keep_components(self._workspace, self._counts[key])

    def _list_verdicts(self, found: list[Verdict]) -> None:
        clear_layout(self._verdicts)
        self.sentences = []
        for verdict in verdicts.in_brief(found):
            sign, badge, look = SIGNS.get(verdict.kind, CAUTION)
            mark, sentence = label(sign, badge), label(str(verdict.sentence), look, wrap=True)
            mark.setFixedSize(18, 18)
            mark.setAlignment(Qt.AlignmentFlag.AlignCenter)
            sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            line = row(column(mark, None), (sentence, 1))
            if verdict.row is not None:
                tip = tr("Select the row, and see which variables make it an outlier")
                line.addWidget(button(tr("Inspect"), tip, partial(self._inspect, verdict.row), "link"))
            if remedy := verdict.remedy:
                tip = tr("Change the scaling, and fit again")
                line.addWidget(button(str(remedy.label), tip, partial(self._apply_remedy, remedy), "link"))
            self._verdicts.addLayout(line)
            self.sentences.append(sentence)

    def _inspect(self, position: int) -> None:
        self._workspace.select(np.arange(len(self._workspace.state.table)) == position)
        self._show_view("outliers")


def _eigenvalues(result: PcaResult | None) -> ResultTable | None:
    if result is None:
        return None
    sheet, titles = variance(result), [tr("Component"), tr("Eigenvalue"), tr("Share"), tr("Cumulative")]
    return ResultTable(
        sheet.name, [(title, cells) for title, (_, cells) in zip(titles, sheet.columns, strict=True)]
    )
