"""The engine's findings in plain words."""

from collections.abc import Iterable, Sequence

from gmm_app.text import Message
from gmm_core.diagnostics import Finding


def messages(findings: Iterable[Finding], column_names: Sequence[str]) -> list[Message]:
    """One message for each finding. They hold column names, so escape them where shown."""
    return [_message(finding, column_names) for finding in findings]


def _message(finding: Finding, column_names: Sequence[str]) -> Message:
    values = dict(finding.values)
    if "columns" in values:
        values["count"] = len(values["columns"])
        values["columns"] = [column_names[d] for d in values["columns"]]
    if "column" in values:
        values["column"] = column_names[values["column"]]
    if "components" in values:
        values["count"] = len(values["components"])
        values["components"] = [k + 1 for k in values["components"]]
    return Message(f"diagnostics.{finding.code}", **values)
