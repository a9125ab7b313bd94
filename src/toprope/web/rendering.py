"""Templates outside a request. Every value is escaped, whatever the file's extension."""

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from toprope.core.text import printable

_environment = Environment(
    loader=PackageLoader("toprope.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["printable"] = printable


def template(name: str) -> Template:
    return _environment.get_template(name)
