"""The typed config: every key is declared here once."""
