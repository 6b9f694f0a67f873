"""The shape that all lessons share: a question above the picture; text, code and a link below."""

import html
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import streamlit as st

from gmm_app import course
from gmm_app.text import prose, t
from gmm_core import em

Code = Mapping[str, Sequence[Callable[..., Any]]]  # a tab's text key -> the functions on it

EM_CODE: Code = {
    "shell.code.e_step": (em.log_joint, em.e_step),
    "shell.code.m_step": (em.Moments.of, em.m_step),
    "shell.code.loop": (em.iterate,),
}


def heading(page: str) -> None:
    title, question = html.escape(course.title(page)), html.escape(course.question(page))
    if page == course.HOME:
        title = "GMM Lab"
    with st.container(key="heading"):
        st.html(f'<div class="gmm-heading-row"><h1>{title}</h1><p>{question}</p></div>')


def text(page: str, code: Code) -> None:
    with st.container(key="prose"):
        st.markdown(prose(page), anchors=False)
        if code:
            _show_the_code(page, code)
        for following in course.PAGES[course.PAGES.index(page) + 1 :][:1]:
            st.html(card(following, t("shell.next", title=course.title(following))))


def card(page: str, title: str) -> str:
    """A link to a page, with the question that it answers."""
    title, question = html.escape(title), html.escape(course.question(page))
    return f'<a class="gmm-link" href="{page}"><b>{title}</b><span>{question}</span></a>'


def _show_the_code(page: str, code: Code) -> None:
    expander = st.expander(t("shell.code.show"), key=f"code-{page}", on_change="rerun")
    if expander.open:
        tabs = expander.tabs([t(key) for key in code])
        for tab, functions in zip(tabs, code.values(), strict=True):
            tab.code("\n\n".join(map(_source, functions)), "python")


@cache
def _source(function: Callable[..., Any]) -> str:
    path = function.__module__.replace(".", "/")
    return f"# {path}.py\n{inspect.cleandoc(chr(10) + inspect.getsource(function))}\n"
