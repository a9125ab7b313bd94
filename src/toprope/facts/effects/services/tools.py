from toprope.language.tools import read_tool

__all__ = ["read_tool"]
