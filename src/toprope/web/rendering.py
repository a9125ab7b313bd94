"""Templates. Every value is escaped and has its secrets masked, whatever the file's extension."""

import re
from base64 import b64encode
from datetime import datetime
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from toprope.core.text import counted, one_line, printable
from toprope.web.outcomes import outcome


def _shown(value: Any) -> Any:
    return value if isinstance(value, Markup | int) else printable(str(value))


def _prose(text: str) -> Markup:
    """A sentence of Toprope's own, with what stands in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _when(moment: str | float, form: str = "%Y-%m-%d %H:%M") -> str:
    """ISO 8601 or epoch seconds, in local time. A log's own wording stays as it is."""
    try:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else datetime.fromtimestamp(moment)
        return parsed.astimezone().strftime(form)
    except (ValueError, OverflowError):
        return str(moment)


_environment = Environment(
    loader=PackageLoader("toprope.web"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(printable=printable, one_line=one_line, counted=counted, when=_when, number="{:,}".format)
_environment.filters.update(prose=_prose)
_environment.globals.update(outcome=outcome)


def template(name: str) -> Template:
    return _environment.get_template(name)


def standalone(name: str, **context: Any) -> str:
    """A page that loads nothing. Its content security policy admits this one style sheet and no script."""
    style = (files("toprope.web") / "static" / "style.css").read_text(encoding="utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return template(name).render(style=Markup(style), style_hash=Markup(digest), **context)
