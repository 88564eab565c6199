"""The page for labelling, correcting and auditing."""
