"""Users' tables, numbers, dates and file names, as people save and type them."""
