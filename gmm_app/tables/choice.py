"""Which columns are measurements, and so are fitted unless the user says otherwise."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from gmm_app.tables.cells import matches
from gmm_app.tables.redundancy import redundant
from gmm_app.tables.table import Column, Table, some, spread_out
from gmm_app.text import Message
from gmm_core.checks import Array

FEW_VALUES = 10
MOST_LABELS = 30
SAMPLE = 5000
ID_NAME = (
    r"(^| )(id|uid|identifier|zip|zipcode|postcode|phone|isbn)( |$)|(^| )(code|key|nr|no)$|^#$"
    r"|^(index|idx|row|rownames|obs|subject|participant|serial|unnamed 0|(user|cust\w*|item)id)$"
    r"|(sample|case|record|row|serial|student|order|account|invoice|patient|subject)"
    r" (number|num|#)$"
    r"|[编編序学學工账帳卡型][号號]|代[码碼]|[编編][码碼]|邮编|电话|手机|身份证"
)
DATE_NAME = r"(^| )(date|datetime|timestamp|datum|epoch)( |$)|日期|时间戳"
TIME_NAME = r"(^| )(time|ts|created|updated|at)( |$)|时间|時間"
YEAR_NAME = r"(^| )(year|yr|jahr)( |$)|^年[份度]?$"
CLASS_NAME = r"^(class|label|cluster|group|category|target|type|truth|类别|标签|班级|组别)$"
TOTAL_NAME = r"total|sum|mean|average|合计|总|平均"


@dataclass(frozen=True)
class Choice:
    used: tuple[str, ...]  # may be empty
    left_out: dict[str, str]  # name -> reason, a key under `left_out` in tables.toml
    labels: tuple[str, ...]  # columns that could hold known groups, the likeliest first

    def reason(self, name: str) -> Message:
        return Message(f"tables.left_out.{self.left_out[name]}", count=1, names=[name])

    @property
    def notes(self) -> tuple[Message, ...]:
        """One for each reason, naming its columns."""
        groups: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            groups.setdefault(reason, []).append(name)
        return tuple(
            Message(f"tables.left_out.{reason}", count=len(names), names=some(names, 50))
            for reason, names in groups.items()
        )


def choose_columns(table: Table, label: str | None = None) -> Choice:
    """label names a column of known groups, which is then no measurement."""
    reasons = {c.name: _reason(c) if c.kind == "number" else c.kind for c in table.columns}
    if {"cluster", "p_1", "anomaly_score"} <= set(reasons):  # a file that this app exported
        reasons |= {n: "result" for n in reasons if re.fullmatch(r"cluster|p_\d+|anomaly_score", n)}
    first = next((c for c in table.columns if c.kind == "number"), None)
    if first and not reasons[first.name] and _is_serial(first.values):
        reasons[first.name] = "id"
    if len(reasons) == 1 and "constant" not in reasons.values():
        reasons = dict.fromkeys(reasons, "")  # whatever it looks like, it is what the user brought
    if label:
        reasons[table.column(label).name] = "label"

    def having(*wanted: str) -> list[Column]:
        return [c for c in table.columns if reasons[c.name] in wanted]

    reasons |= dict.fromkeys(_mostly_empty(having("", "code")), "gaps")
    if not having(""):  # a survey of ratings has nothing else to offer
        ratings = [c for c in having("code") if not re.search(CLASS_NAME, _words(c.name))]
        reasons |= {c.name: "" for c in ratings or having("code")}
    reasons |= dict.fromkeys(_costly(having("")), "gaps")
    # Of columns that determine each other the last goes, so put the likely totals there.
    ordered = sorted(having(""), key=lambda c: bool(re.search(TOTAL_NAME, c.name.lower())))
    for d, reason in redundant([c.values for c in ordered]).items():
        reasons[ordered[d].name] = reason

    labels = [c for c in having("text", "code", "id", "result", "label") if _could_be_labels(c)]
    labels.sort(key=lambda c: (not re.search(CLASS_NAME, _words(c.name)), c.kind != "text"))
    return Choice(
        tuple(c.name for c in having("")),
        {name: reason for name, reason in reasons.items() if reason},
        tuple(c.name for c in labels),
    )


def _words(name: str) -> str:
    """`CustomerID` and `customer_id` both become `customer id`."""
    if name == "NO":  # nitric oxide
        return name
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _reason(column: Column) -> str:
    """Why a column of numbers is no measurement, judged alone; or nothing."""
    values, name = column.values[~np.isnan(column.values)], _words(column.name)
    n, low, high = len(values), values.min(), values.max()
    if low == high:
        return "constant"
    whole = bool((values == np.round(values)).all())
    if _is_date(values, name, whole):
        return "date"
    if _counts_rows(values, whole):
        return "row_number"
    distinct = len(np.unique(values[spread_out(n, SAMPLE)]))
    if distinct <= FEW_VALUES:
        distinct = len(np.unique(values))
    if whole and low >= 0:
        cells = column.cells.take(spread_out(len(column.cells), SAMPLE))
        padded = matches(cells, r"^\s*0\d\d+\s*$").any()
        # Card and phone numbers: all of one great length, and no two alike.
        long = low >= 1e9 and high < 1.5 * low and distinct == min(n, SAMPLE) and high - low > 1e8
        if padded or long or re.search(ID_NAME, name):
            return "id"
    few = distinct <= (FEW_VALUES if whole else 2) and n >= 3 * distinct
    return "code" if few or (whole and re.search(CLASS_NAME, name) and n >= 3 * distinct) else ""


def _is_date(values: Array, name: str, whole: bool) -> bool:
    low, high = values.min(), values.max()
    if whole and low >= 19000101 and high <= 21001231:  # 20240131
        month, day = values // 100 % 100, values % 100
        if ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all():
            return True
    if re.search(YEAR_NAME, name) and not re.search(r"\b(per|age)\b", name):
        return bool(
            (low >= 1500 and high <= 2200) or (whole and name.endswith("year") and high < 100)
        )
    if name in ("month", "day", "月", "月份", "日"):
        return whole and bool(high <= 31)
    if re.search(DATE_NAME, name):
        return bool(low >= 1900)  # Excel counts days, and Unix seconds
    return bool(re.search(TIME_NAME, name) and low >= 5e8)


def _counts_rows(values: Array, whole: bool) -> bool:
    """1, 2, 3, ... in any order and with some rows deleted, or any other even steps."""
    n, steps = len(values), np.diff(values)
    if whole and n >= 3 and values[0] in (0, 1) and (steps == 1).all():
        return True
    if n < 8:
        return False
    if steps[0] and np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        return True
    if not whole:
        return False
    if n >= 20 and np.mean(steps == 1) >= 0.8:  # it may start again for each group
        return True
    span = np.ptp(values) + 1
    return bool(span <= (1.5 * n if n >= 30 else n) and len(np.unique(values)) == n)


def in_strict_order(values: Array) -> bool:
    """Whether these are whole numbers that only rise, or only fall: an ID, or what is sorted by."""
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    ordered = len(values) >= 20 and ((steps > 0).all() or (steps < 0).all())
    return bool(ordered and (values == np.round(values)).all())


def _is_serial(values: Array) -> bool:
    """In strict order and at a steady rate, as when a register is filtered.

    A sorted measurement crowds about its typical values and thins out at the ends. With under 200
    rows that does not show reliably.
    """
    values = values[~np.isnan(values)]
    if (n := len(values)) < 200 or not in_strict_order(values):
        return False
    progress = (values - values[0]) / (values[-1] - values[0])
    steps = np.diff(progress) * (n - 1)  # 1 on average
    uniform = np.abs(progress - np.linspace(0, 1, n)).max() < 1.63 / np.sqrt(n)  # Kolmogorov, 1%
    return bool(uniform and np.mean([steps[:4], steps[-4:]]) < 2)


def _mostly_empty(columns: list[Column]) -> list[str]:
    counts = {c.name: np.count_nonzero(~np.isnan(c.values)) for c in columns}
    return [name for name, count in counts.items() if 2 * count < max(counts.values())]


def _costly(columns: list[Column]) -> list[str]:
    """The emptiest columns, until the gaps of the others leave at least half of the rows."""
    gaps = {c.name: np.isnan(c.values) for c in columns}
    order = sorted(gaps, key=lambda name: int(gaps[name].sum()))
    lost = np.zeros(len(columns[0].values) if columns else 0, bool)
    dropped = []
    for name in order:
        if 2 * np.count_nonzero(~(lost | gaps[name])) < np.count_nonzero(~gaps[order[0]]):
            dropped.append(name)
        else:
            lost |= gaps[name]
    return dropped


def _could_be_labels(column: Column) -> bool:
    cells = column.cells.take(spread_out(len(column.cells), SAMPLE))
    cells = cells.filter(matches(cells, r"\S"))
    distinct = pc.count_distinct(cells).as_py()
    return bool(2 <= distinct <= min(MOST_LABELS, len(cells) // 2))
