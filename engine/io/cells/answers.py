"""The usual scales of answers in words, in English and Korean, and which of them a set of answers is on."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from engine.io.cells import is_missing

# The points from the lowest, each with its wordings. The first wording names a point that nobody chose.
Scale = tuple[tuple[str, ...], ...]
# By wording: the scales that have it, each with the point of every wording.
ScaleIndex = dict[str, list[tuple[Scale, dict[str, int]]]]
# A longer list is no scale, but gives the order of wordings from which questionnaires take a few.
MOST_POINTS = 7

# In what follows, commas part the points of a scale, and bars the wordings of one point.
_OPPOSITES = (
    "disagree,agree",
    "dissatisfied|unsatisfied|not satisfied,satisfied",
    "unlikely|not likely,likely",
    "unimportant|not important,important",
    "poor|bad,good",
    "difficult|hard,easy",
    "unhappy,happy",
    "negative,positive",
    "oppose,support|favor|favour",
    "disapprove,approve",
)
_STRONG = "very|strongly|completely|totally|extremely|definitely|highly|fully|absolutely|entirely"
_MILD = "somewhat|slightly|mildly|a little|tend to|partly|partially|rather|fairly|more or less"
_MODERATE = "moderately|mostly"
_MIDDLE = "neutral|undecided|neither|uncertain|indifferent|average|fair|okay|ok"
_KOREAN_OPPOSITES = (
    "그렇지 않다|아니다|그렇지 않은 편이다|아닌 편이다|그렇지 않음,그렇다|그런 편이다|그러하다|그러함",
    "동의하지 않는다|동의하지 않음|동의 안함|비동의|동의하지 않는 편이다,동의한다|동의|동의함|"
    "동의하는 편이다",
    "불만족|불만족한다|불만족이다|불만족함|불만|불만이다|만족하지 않는다|불만족스럽다,만족|만족한다|"
    "만족함|만족이다|만족스럽다",
    "중요하지 않다|중요하지 않음,중요하다|중요|중요함",
    "필요하지 않다|필요 없다|불필요,필요하다|필요|필요함",
    "나쁘다|나쁨|좋지 않다|나쁜 편이다,좋다|좋음|좋은 편이다",
    "미흡|미흡하다,우수|우수하다",
    "낮다|낮음,높다|높음",
    "없다|가능성이 없다,있다|가능성이 있다",
    "반대|반대한다,찬성|찬성한다",
)
_KOREAN_STRONG, _KOREAN_MILD = (
    "매우|전혀|아주|정말|완전히|완전|항상|적극|전적으로",
    "약간|별로|다소|조금|대체로|거의|어느 정도",
)
_KOREAN_MIDDLE = "보통이다|보통|보통임|그저 그렇다|중립|중간|중간이다|반반이다"
# The scales that run from none to much. A dot stands for what is rated, such as “important”.
_DEGREES = (
    "not at all .|not . at all|not .,slightly .|a little .,moderately .|somewhat .,very .,extremely .",
    "not at all .|not . at all|not .,slightly .|of little importance,moderately .|fairly .|somewhat "
    ".,.,very .",
    "not at all .|not . at all,not very .|not so .|not too .,somewhat .|fairly .|quite .,very .",
    "not at all .|not . at all,not very .|not so .|not too .,somewhat .|fairly .,very .,extremely .",
    "not at all .,slightly .,somewhat .,moderately .,extremely .",
    "not at all .,slightly .,somewhat .,moderately .,very .,extremely .",
    "not at all .|not . at all|not .,not very .|not so .|not too .,slightly .|a little .|a bit .,somewhat .,"
    "moderately .,fairly .|rather .,quite .|mostly .,.,very .|highly .,extremely .,completely .|totally .",
    "not at all .,low importance,slightly .,neutral,moderately .,very .,extremely .",
)
_OTHERS = (
    "never,rarely|seldom|almost never|hardly ever,sometimes|occasionally,"
    "often|frequently|usually|very often|most of the time,always|almost always|all the time|all of the time",
    "never,rarely|seldom,sometimes|occasionally,often|frequently,very often|very frequently|usually",
    "never,almost never,sometimes,fairly often,very often",
    "never,rarely|seldom,sometimes|occasionally,often|frequently,very often|usually|almost always,always",
    "never,very rarely,rarely,occasionally|sometimes,frequently|often,very frequently|very often",
    "never,very rarely|almost never,rarely,sometimes|occasionally,often|frequently,very often|very "
    "frequently,always",
    "never,rarely,occasionally,sometimes,frequently|often,usually|very often,always|every time",
    "never,almost never|hardly ever,very rarely,rarely,seldom,occasionally,sometimes,about half the time,"
    "fairly often|quite often,often,frequently,usually,very often|very frequently,most of the time,"
    "almost always|nearly always,always|all the time|every time",
    "never,yearly|once a year,a few times a year,monthly|once a month,a few times a month,weekly|once a week,"
    "a few times a week|several times a week,daily|every day|once a day,several times a day",
    "terrible|awful,very poor|very bad,poor|bad,below average,fair,average|satisfactory|adequate|acceptable,"
    "above average,good,very good,excellent,outstanding|exceptional",
    "not at all|none,very little|very slightly,a little|slightly,somewhat|some,moderately,much|quite a bit,"
    "a lot|very much,extremely|a great deal|to a great extent",
    "never,sometimes,about half the time,most of the time,always",
    "none of the time,a little of the time,some of the time,most of the time,all of the time",
    "not at all,several days,more than half the days,nearly every day",
    "not at all,a little|a little bit|slightly,moderately|somewhat,quite a bit|quite a lot|a lot,"
    "extremely|very much",
    "none at all,a little,a moderate amount,a lot,a great deal",
    "definitely not,probably not,might or might not|possibly|maybe,probably|probably yes,definitely|"
    "definitely yes",
    "poor,fair|average|satisfactory,good,very good,excellent",
    "very poor|terrible|very bad,poor|bad,fair|average|acceptable|neutral|okay,good,excellent",
    "very poor|terrible,poor,fair|average,good,very good,excellent",
    "poor,below average,average,above average|good,excellent",
    "poor,fair,average,good,excellent",
    "전혀 그렇지 않다|매우 그렇지 않다,그렇지 않다,그렇지 않은 편이다,보통이다|보통,그런 편이다,"
    "그렇다,매우 그렇다",
    "very low,low,medium|moderate|average|neutral,high,very high",
    "전혀 없다|전혀 안 함|전혀|전혀 하지 않는다|전혀 그렇지 않다|전혀 아니다,거의 없다|거의 안 함|"
    "드물게|거의 하지 않는다|거의 그렇지 않다,"
    "가끔|가끔 있다|가끔 한다|가끔 그렇다|때때로|때때로 그렇다|보통|보통이다,자주|자주 있다|자주 "
    "한다|자주 그렇다|종종,"
    "항상|항상 있다|항상 한다|항상 그렇다|매우 자주|매우 자주 있다|언제나",
)
_NO_ANSWER = frozenset(
    [
        "dontknow",
        "donotknow",
        "idontknow",
        "idonotknow",
        "dk",
        "dkna",
        "notsure",
        "unsure",
        "noopinion",
        "notapplicable",
        "doesnotapply",
        "refused",
        "noanswer",
        "noresponse",
        "prefernottosay",
        "prefernottoanswer",
        "cantsay",
        "cantchoose",
        "skipped",
        "na",
        "dontknownotapplicable",
        "dontknowrefused",
        "dontknownoopinion",
        "모름",
        "모르겠다",
        "모르겠음",
        "잘모름",
        "잘모르겠다",
        "잘모르겠음",
        "무응답",
        "모름무응답",
        "해당없음",
        "해당사항없음",
    ]
)
# As in "5 - Strongly agree", "⑤ 매우 그렇다", "Agree = 4" and "Rarely (once a month)".
_ASIDES = re.compile(r"^\W*\d\W*(?=[^\W\d])|(?<=[^\W\d])\s*(?:=\s*\d|\(.*\))$|[①-⑩]")
_RATED = re.compile(
    rf"(?:not at all|not very|not so|not too|quite|{_STRONG}|{_MODERATE}|{_MILD}) ([a-z][a-z ]{{2,30}})",
    re.IGNORECASE,
)


def answer_key(cell: str) -> str:
    """Return what the spellings of one answer share: no case, spaces, punctuation or numbering."""
    return "".join(filter(str.isalnum, cell.casefold())) or cell.strip()


def _bare(cell: str) -> str:
    return answer_key(_ASIDES.sub("", cell))


def is_no_answer(cell: str) -> bool:
    is_gap = is_missing(cell) and cell.casefold() not in ("none", "없음")
    return is_gap or _bare(cell) in _NO_ANSWER or cell.upper().endswith("(N/A)")


def usual_order(answers: Collection[str], most: int | None = None) -> list[str] | None:
    """Return the points of the shortest scale that has all these answers, if it has at `most` so many.

    Each is worded as the answers word it. One that nobody chose has its usual wording, and keeps its place.
    """
    written = {_bare(answer): answer for answer in sorted(answers, reverse=True)}
    for scale, points in _scales_for(answers):
        chosen = {points[key]: answer for key, answer in written.items() if key in points}
        # "Very" and "extremely" may be one point in two questionnaires, but never in one.
        if len(chosen) == len(written) and len(scale) <= (most or len(scale)):
            if len(scale) > MOST_POINTS:
                return [chosen[at] for at in sorted(chosen)]
            return [chosen.get(at, wordings[0].strip().capitalize()) for at, wordings in enumerate(scale)]
    return None


def points_of(cells: Sequence[str], order: Sequence[str]) -> list[int | None]:
    """Return each cell's position in `order`: by its very text, or else by ever looser likeness."""
    likenesses: list[Callable[[str], str]] = [str, str.casefold, answer_key, _bare]
    known = [{like(word): at for at, word in enumerate(order)} for like in likenesses]
    # On a usual scale, new rows may word a point otherwise: "Neither agree nor disagree" for "Neutral".
    for scale, points in _scales_for(order):
        places = {points.get(key): at for key, at in known[-1].items()}
        if len(scale) == len(places) == len(order) and None not in places:
            known[-1] = {key: places[point] for key, point in points.items()}
            break
    pairs = list(zip(likenesses, known, strict=True))
    return [next((own[like(cell)] for like, own in pairs if like(cell) in own), None) for cell in cells]


def _scales_for(answers: Collection[str]) -> list[tuple[Scale, dict[str, int]]]:
    """Return the scales that may suit, shortest first, each with the point of every wording."""
    # Listing the scales takes longer than fitting a small table, and most words are plainly on none.
    if not any(_bare(answer).startswith(_beginnings()) for answer in answers):
        return []
    rated = (_RATED.fullmatch(_ASIDES.sub("", answer).replace("_", " ").strip()) for answer in answers)
    quality = min((found[1].casefold() for found in rated if found), key=len, default="important")
    key = _bare(min(answers, default=""))
    return sorted(
        [*_fixed_scales().get(key, ()), *_rating(quality).get(key, ())], key=lambda own: len(own[0])
    )


@cache
def _beginnings() -> tuple[str, ...]:
    adverbs = _STRONG, _MILD, _MODERATE, _MIDDLE, _KOREAN_STRONG, _KOREAN_MILD, _KOREAN_MIDDLE
    wordings = re.split("[,|]", ",".join([*adverbs, *_OPPOSITES, *_KOREAN_OPPOSITES, *_DEGREES, *_OTHERS]))
    return tuple({answer_key(word.partition(".")[0]) for word in wordings} - {""})


@cache
def _fixed_scales() -> ScaleIndex:
    korean = [[_KOREAN_STRONG, f"|{_KOREAN_MILD}"], [_KOREAN_STRONG, "", _KOREAN_MILD]]
    korean += [[_KOREAN_STRONG, "대체로|거의", _KOREAN_MILD]]
    lines = [line for pair in _OPPOSITES for line in _english(*pair.split(","))]
    lines += [
        line for pair in _KOREAN_OPPOSITES for line in _two_sided(pair.split(","), _KOREAN_MIDDLE, korean)
    ]
    return _indexed([*lines, *_OTHERS, *(line.replace(" .", "") for line in _DEGREES)])


@lru_cache(maxsize=64)
def _rating(quality: str) -> ScaleIndex:
    """The scales of any word at all: from "not at all clear", or from "very unclear"."""
    opposite = "|".join(prefix + quality for prefix in ("un", "in", "im", "ir", "dis"))
    return _indexed([*(line.replace(".", quality) for line in _DEGREES), *_english(opposite, quality)])


def _indexed(lines: Iterable[str]) -> ScaleIndex:
    index: ScaleIndex = {}
    for line in lines:
        scale = tuple(tuple(point.split("|")) for point in line.split(","))
        points = {answer_key(word): at for at, point in enumerate(scale) for word in point}
        for key in points:
            index.setdefault(key, []).append((scale, points))
    return index


def _english(low: str, high: str) -> Iterator[str]:
    ends = [(a, b) for pair in product(low.split("|"), high.split("|")) for a, b in (pair, pair[::-1])]
    middle = "|".join([_MIDDLE, *(f"neither {a} {word} {b}" for a, b in ends for word in ("nor", "or"))])
    strong = f"strongly|{_STRONG}" if high.startswith(("agree", "support", "approve")) else _STRONG
    sides = [[strong, ""], [strong, f"{_MILD}|{_MODERATE}"], ["", _MILD], [strong, "", _MILD]]
    sides += [[strong, _MODERATE, _MILD], [strong, "", _MODERATE]]
    sides += [["extremely|completely|very strongly", "very|strongly", f"|{_MILD}"]]
    return _two_sided((low, high), middle, sides)


def _two_sided(ends: Sequence[str], middle: str, sides: list[list[str]]) -> Iterator[str]:
    """Yield the scales between two opposites, with and without a middle. A side lists adverbs, end first."""

    def worded(adverbs: str, words: str) -> str:
        pairs = list(product(adverbs.split("|"), words.split("|")))
        return "|".join([*(f"{a} {b}" for a, b in pairs), *(f"{b} {a}" for a, b in pairs)])

    low, high = ends
    for side, centre in product(sides, ([], [middle])):
        yield ",".join([*(worded(a, low) for a in side), *centre, *(worded(a, high) for a in side[::-1])])
