"""Where the public classes were defined in 0.1, and so where editors imported them from. Use `toprope` itself."""
