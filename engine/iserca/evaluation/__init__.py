"""How good a space or its labels are: purity, quality checks, agreement and the report."""
