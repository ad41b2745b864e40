"""From links to labels: groups, questions, purity and layout."""
