"""The local review page, and reports that stand alone."""
