"""The list of steps while it is edited: the chosen stage, and a change that has yet to work."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from engine.core.notices import InputError
from engine.core.parameters import Values
from engine.core.recipe import Recipe, StepSettings
from engine.core.text import tr
from engine.present.preparation import Stage, stages_of, try_step
from engine.stats.prepare.steps import is_table_step
from gui.history import SettingsStore
from gui.pages.settings import PrepareSettings
from gui.state import Aspect
from gui.workspace import Workspace


class StepEditing(QObject):
    """Adds, edits, moves and removes the recipe's steps, each as one undo step.

    A table step is tried before it enters the recipe, so that a mistake in a formula costs no picture.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, store: SettingsStore[PrepareSettings], parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._store = workspace, store
        # The steps as the user would have them, while that is being tried or has failed, and why it has.
        self._draft: tuple[StepSettings, ...] | None = None
        self.mistake: InputError | None = None
        self._known = self._saved
        workspace.changed.connect(self._follow_recipe)
        store.changed.connect(self.changed)

    @property
    def _saved(self) -> tuple[StepSettings, ...]:
        return self._workspace.state.recipe.steps if self._workspace.is_open else ()

    @property
    def steps(self) -> tuple[StepSettings, ...]:
        return self._draft or self._saved

    @property
    def is_new(self) -> bool:
        """Whether the last step is still a draft."""
        return len(self.steps) > len(self._saved)

    @property
    def recipe(self) -> Recipe:
        """The recipe in force, with a new step that has yet to work in its place, switched off."""
        new = (replace(step, enabled=False) for step in self.steps[len(self._saved) :])
        return self._workspace.state.recipe.changed(steps=(*self._saved, *new))

    @property
    def stage(self) -> Stage | None:
        """The chosen stage; by default the last step. None shows the ready-made lists."""
        stages, wanted = stages_of(self.steps), self._store.settings.stage
        steps = [stage for stage in stages if isinstance(stage, int)]
        return (
            None
            if wanted == "lists"
            else next((s for s in (*stages, *steps[::-1]) if s == wanted), steps[-1] if steps else None)
        )

    def choose(self, stage: Stage | None) -> None:
        if stage != self.stage and self.mistake:
            self._drop_draft()
        self._store.navigate(stage="lists" if stage is None else stage)
        self.changed.emit()

    def add(self, name: str, values: Values | None = None) -> None:
        self._drop_draft()
        self._try(tr("add a step"), (*self._saved, StepSettings(name, values or {})), len(self._saved), None)

    def edit(self, at: int, values: Values, gesture: Hashable = None) -> None:
        """A blank value returns its parameter to the default."""
        steps = list(self.steps)
        values = {key: v for key, v in {**steps[at].values, **values}.items() if v not in (None, "", [])}
        steps[at] = replace(steps[at], values=values)
        self._try(tr("add a step") if self.is_new else tr("edit the step"), tuple(steps), at, gesture)

    def switch(self, at: int, enabled: bool) -> None:
        steps = [replace(step, enabled=enabled) if i == at else step for i, step in enumerate(self._saved)]
        self._commit(tr("switch the step on") if enabled else tr("switch the step off"), steps)

    def remove(self, at: int) -> None:
        self._commit(tr("delete the step"), [*self._saved[:at], *self._saved[at + 1 :]])
        self._store.navigate(stage="")

    def neighbours(self, at: int) -> list[int]:
        """Return the steps that this one can change places with, itself included: those of its kind."""
        kind = is_table_step(self.steps[at])
        return (
            [at] if self.is_new else [i for i, step in enumerate(self._saved) if is_table_step(step) == kind]
        )

    def move(self, at: int, to: int) -> None:
        if to != at and to in self.neighbours(at):
            steps = list(self._saved)
            steps.insert(to, steps.pop(at))
            self._commit(tr("move the step"), steps)
            self.choose(to)

    def shift(self, at: int, by: int) -> None:
        peers = self.neighbours(at)
        self.move(at, peers[min(max(peers.index(at) + by, 0), len(peers) - 1)])

    def _try(self, label: str, steps: tuple[StepSettings, ...], at: int, gesture: Hashable) -> None:
        if not is_table_step(steps[at]):
            self._commit(label, steps, gesture)
        else:
            # Should a later step fail, the list shows that, with its own way out.
            state, self._draft = self._workspace.state, steps
            self._workspace.runner.submit(
                self,
                lambda progress: try_step(state.source, state.recipe.changed(steps=steps), at),
                lambda table: self._commit(label, steps, gesture),
                failed=self._refuse,
            )
        self._store.navigate(stage=at)
        self.changed.emit()

    def _refuse(self, mistake: InputError) -> None:
        self.mistake = mistake
        self.changed.emit()

    def _commit(self, label: str, steps: Sequence[StepSettings], gesture: Hashable = None) -> None:
        self._drop_draft()
        self._workspace.set_recipe(label, gesture, steps=tuple(steps))
        self.changed.emit()

    def _drop_draft(self) -> None:
        self._workspace.runner.drop(self)
        self._draft = self.mistake = None

    def _follow_recipe(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects or self._saved != self._known:
            self._known = self._saved
            self._drop_draft()
