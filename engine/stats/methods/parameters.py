"""The parameters of the methods."""

from dataclasses import replace

from engine.core.parameters import ChoiceParameter, IntegerParameter, RealParameter
from engine.core.text import Text

LEAVE_ONE_OUT = 0

DIMENSIONS = IntegerParameter(
    "components", Text("Dimensions"), Text("How many dimensions the rows are reduced to"), 2, 1, 50
)
SHOWN_DIMENSIONS = replace(DIMENSIONS, advanced=True)
TARGET_KIND = ChoiceParameter(
    "target_kind",
    Text("Read it as"),
    Text("Whether the target's numbers are amounts, or codes of groups"),
    "auto",
    {"auto": Text("Automatic"), "number": Text("A number"), "group": Text("Groups")},
    advanced=True,
)
FOLDS = IntegerParameter(
    "folds",
    Text("Folds"),
    Text("The rows are split into this many parts, and each is held out in turn"),
    5,
    2,
    20,
    special={LEAVE_ONE_OUT: ("loo", Text("Leave one out"))},
    advanced=True,
)
ONE_STANDARD_ERROR = ChoiceParameter(
    "simplest",
    Text("Choose"),
    Text("The simplest model within one standard error of the least error, or that with the least"),
    True,
    {True: Text("One-SE rule"), False: Text("Least error")},
    spelling="--least-error",
    advanced=True,
)

KERNEL = ChoiceParameter(
    "kernel",
    Text("Kernel"),
    Text("How the similarity of two rows is measured. RBF suits most tables."),
    "rbf",
    {"rbf": Text("RBF"), "poly": Text("Polynomial"), "sigmoid": Text("Sigmoid")},
)
GAMMA = RealParameter[float | None](
    "gamma",
    Text("Gamma"),
    Text("The kernel's constant itself, in place of the width"),
    None,
    1e-100,
    1e100,
    advanced=True,
)
WIDTH = RealParameter(
    "width",
    Text("Width"),
    Text("The kernel's width, as a multiple of the default. Very wide is much like ordinary PCA."),
    1.0,
    1 / 16,
    16,
    is_factor=True,
    overridden_by=GAMMA.name,
    applies=lambda values: GAMMA.of(values) is None,
)
DEGREE = IntegerParameter(
    "degree",
    Text("Degree"),
    Text("The power in (gamma · x·y + offset) ^ degree"),
    3,
    1,
    10,
    advanced=True,
    applies=lambda values: KERNEL.of(values) == "poly",
)
OFFSET = RealParameter(
    "offset",
    Text("Offset"),
    Text("The constant that is added to gamma · x·y"),
    1.0,
    -1000,
    1000,
    advanced=True,
    applies=lambda values: KERNEL.of(values) != "rbf",
)
CENTRE = ChoiceParameter(
    "centre",
    Text("Centring"),
    Text("Whether each variable's mean is taken off before the kernel"),
    True,
    {True: Text("Centred"), False: Text("Not centred")},
    spelling="--uncentred",
    advanced=True,
    applies=OFFSET.applies,
)

PLS_COMPONENTS = IntegerParameter[int | None](
    "pls_components",
    Text("Components"),
    Text("How many components predict the target"),
    None,
    1,
    50,
    spelling="--components",
)
PERMUTATIONS = IntegerParameter(
    "permutations",
    Text("Shuffles"),
    Text("How often the permutation test shuffles the target"),
    99,
    19,
    999,
    step=20,
    advanced=True,
)
CONTROLS = IntegerParameter(
    "controls",
    Text("Shuffles"),
    Text("How many shuffled targets every method is also given"),
    5,
    1,
    99,
    advanced=True,
)
PENALTY = RealParameter[float | None](
    "penalty",
    Text("Penalty λ"),
    Text("The higher the penalty, the fewer variables remain"),
    None,
    1e-100,
    1e100,
)

UNITS = ChoiceParameter(
    "units",
    Text("Units"),
    Text("Nonlinear units can follow a curve; linear ones find what PCA finds"),
    "tanh",
    {"tanh": Text("Nonlinear (tanh)"), "linear": Text("Linear")},
)
HIDDEN = IntegerParameter(
    "hidden",
    Text("Layer size"),
    Text("How many units lie on each side of the bottleneck"),
    32,
    2,
    128,
    advanced=True,
    applies=lambda values: UNITS.of(values) != "linear",
)
ROUNDS = IntegerParameter(
    "rounds",
    Text("Rounds"),
    Text("How long to train. Raising it goes on from where the training is."),
    300,
    1,
    2000,
    step=50,
)

KEEP = IntegerParameter[int | None](
    "keep", Text("Keep"), Text("How many variables to keep at most"), None, 1, 100_000
)
CORRELATION_LIMIT = RealParameter(
    "correlation_limit",
    Text("Limit of |r|"),
    Text("A variable that correlates more than this with one already kept is dropped"),
    0.9,
    0.05,
    1,
)

POPULATION = IntegerParameter(
    "population",
    Text("Population"),
    Text("How many subsets each generation has"),
    40,
    8,
    500,
    step=10,
    advanced=True,
)
GENERATIONS = IntegerParameter(
    "generations",
    Text("Generations"),
    Text("The most to breed; it ends sooner if nothing improves"),
    60,
    1,
    1000,
    step=10,
)
SIZE_PENALTY = RealParameter(
    "size_penalty",
    Text("Size penalty"),
    Text("How much R² a variable must add to be worth keeping"),
    0.01,
    0,
    1,
)
