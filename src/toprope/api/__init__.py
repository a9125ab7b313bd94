"""The Python API, which `toprope` itself exports."""
